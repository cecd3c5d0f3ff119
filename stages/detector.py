"""Fetch and check the face detector."""

from fdrd.alignment.install import AlignParams, install_detector
from fdrd.core import layout
from fdrd.core.stage import Stage, run


def detector(stage: Stage) -> None:
    install_detector(AlignParams.parse(stage.params), stage.out(layout.DETECTOR))


if __name__ == "__main__":
    run("detector", detector)
