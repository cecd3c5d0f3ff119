"""Dual variational generation."""
