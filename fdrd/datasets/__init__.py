"""One file per data source. Each lists pictures and their labels."""
