"""One rival method a file, as `METHOD`. The file's name is its name in params.yaml."""
