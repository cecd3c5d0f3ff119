import os
import subprocess
import sys


def test_torch_and_the_picture_threads_keep_to_the_cores_that_are_given():
    code = """
from fdrd.core.threads import thread_count
from fdrd.training.device import Device, torch
Device.best()
print(thread_count(), torch.get_num_threads())
"""
    # joblib takes this limit as it takes a container's quota, which a test cannot set.
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).split() == [b"1", b"1"]
