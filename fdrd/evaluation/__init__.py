"""From features and a fold to figures. No models."""
