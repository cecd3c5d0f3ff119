"""Each round's features of every picture, from FDRD's network."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.embedding import write_features


def embed(stage: Stage) -> None:
    write_features(stage, layout.STAGE2)


if __name__ == "__main__":
    run("embed", embed, resumable=True)
