"""What `check` refuses before any other stage runs."""
