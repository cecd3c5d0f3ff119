"""Who trains and who is tested, as data."""
