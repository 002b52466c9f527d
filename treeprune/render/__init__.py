"""Results and trees as text, pictures, pages and programs."""
