"""Results and trees as text, JSON, pictures and pages."""
