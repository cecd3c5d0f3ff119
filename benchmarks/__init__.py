"""The product timed beside what a user would otherwise write."""
