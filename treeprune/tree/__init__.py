"""The tree itself: its flat arrays, node views, routing, scores and the JSON file."""
