"""Rows beside the main run: rival methods, variants of FDRD, and features from elsewhere."""
