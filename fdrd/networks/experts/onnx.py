"""The recogniser in experts.onnx: any file in InsightFace's convention."""

from pathlib import Path

from fdrd.networks.backbones.insightface import InsightFace


class OwnRecogniser(InsightFace):
    origin = "a local ONNX file"
    terms = "The terms of the recogniser that was named in experts.onnx apply."

    def __init__(self, source: str) -> None:
        super().__init__(Path(source))


EXPERT = OwnRecogniser
