"""ONNX Runtime, set up for work on many pictures side by side."""

from pathlib import Path

import onnxruntime

from fdrd.core.machine import keeps_to_cpu
from fdrd.core.progress import say

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def open_session(
    graph: Path | bytes, fixed_shapes: bool = True, first: str = CPU
) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = fixed_shapes  # it keeps a block of memory for each shape of input
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, list(dict.fromkeys([first, CPU])))


def may_use_gpu() -> bool:
    return not keeps_to_cpu() and CUDA in onnxruntime.get_available_providers()


def open_on_best_device(graph: Path) -> onnxruntime.InferenceSession:
    """ONNX Runtime falls back to the CPU by itself, and this says so."""
    if not may_use_gpu():
        return open_session(graph)
    session = open_session(graph, first=CUDA)
    if CUDA in session.get_providers():
        say("recognising on the GPU")
    else:
        say(
            "warning: recognising on the CPU, as onnxruntime-gpu cannot use a GPU here. Install the driver, "
            "CUDA and cuDNN that onnxruntime.ai lists for its version, or set FDRD_DEVICE=cpu."
        )
    return session
