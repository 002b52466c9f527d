"""Tables and outlines for the terminal."""
