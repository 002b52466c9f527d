"""What the commands and the Python API do: settings in, result records out, and no printing."""
