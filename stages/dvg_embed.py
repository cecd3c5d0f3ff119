"""Each round's features of every picture, from DVG's recogniser."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.embedding import write_features


def dvg_embed(stage: Stage) -> None:
    write_features(stage, layout.RECOGNISER)


if __name__ == "__main__":
    run("dvg_embed", dvg_embed, resumable=True)
