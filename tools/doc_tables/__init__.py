"""The tables in this repository's README and docs, made from the files in metrics/."""
