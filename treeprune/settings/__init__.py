"""The settings, their checks, and the records of algorithms, methods and formats."""
