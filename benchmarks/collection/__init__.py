"""How much a review gains, how good the groups are, and how a large collection answers."""
