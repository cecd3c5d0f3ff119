"""From a picture file to a face crop. No torch."""
