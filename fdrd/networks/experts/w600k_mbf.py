"""InsightFace's MobileFaceNet, trained on WebFace600K."""

from fdrd.networks.backbones.insightface import InsightFace


class MobileFaceNet(InsightFace):
    origin = "InsightFace's w600k_mbf, from buffalo_sc"

    def __init__(self) -> None:
        super().__init__(self.published.file())


EXPERT = MobileFaceNet
