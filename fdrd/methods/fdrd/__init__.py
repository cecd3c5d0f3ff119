"""Feature decomposition, restoration and decomposition."""
