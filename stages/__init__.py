"""One module per DVC stage: read params, call the library, write outputs."""

import os

# Left to spin while they wait, torch's threads starve one that shares its core with another program.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")  # what Apple's GPU lacks runs on the CPU
