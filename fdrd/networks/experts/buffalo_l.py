"""InsightFace's default recogniser, a ResNet-50 trained on WebFace600K. It has not been measured here."""

from fdrd.core.weight_files import BUFFALO_L, Weights
from fdrd.networks.backbones.insightface import InsightFace


class ResNet50(InsightFace):
    origin = "InsightFace's w600k_r50, from buffalo_l (not measured with fdrd)"
    published = Weights(BUFFALO_L, "w600k_r50.onnx")

    def __init__(self) -> None:
        super().__init__(self.published.file())


EXPERT = ResNet50
