"""Backbones and their fast form."""
