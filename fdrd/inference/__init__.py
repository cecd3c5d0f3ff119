"""A trained model at work. No torch, DVC or MLflow."""
