"""Methods say what to minimise. The loop in fdrd.training does the rest."""
