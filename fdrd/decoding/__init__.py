"""From a file's bytes to the pixels that a viewer shows. No torch."""
