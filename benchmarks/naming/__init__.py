"""How many cartoons the ready models name, and how many strangers."""
