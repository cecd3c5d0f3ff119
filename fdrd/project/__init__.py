"""Commands that set up and drive a DVC project."""
