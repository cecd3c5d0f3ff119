"""ONNX Runtime, set up for work on many pictures side by side."""

from pathlib import Path

import onnxruntime


def open_session(graph: Path | bytes, fixed_shapes: bool = True) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = fixed_shapes  # it keeps a block of memory for each shape of input
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
