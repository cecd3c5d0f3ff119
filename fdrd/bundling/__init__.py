"""Making a bundle from a network: the ONNX graph, its thresholds and its card."""
