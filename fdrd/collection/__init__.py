"""A collection of scans: its files, faces, people and verdicts, in a gallery. No HTTP."""
