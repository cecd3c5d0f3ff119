"""What serves only this repository. It is not in the wheel."""
