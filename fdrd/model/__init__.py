"""The model: experts, and the adapter that joins their features."""
