"""Params, files, errors and the stage runner. No torch."""
