"""Training a backbone from scratch on one modality."""
