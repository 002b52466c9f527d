"""General helpers that know nothing of trees."""
