"""Each round's features of every picture, from a rival's network."""

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.training.embedding import write_features


def rival_embed(stage: Stage) -> None:
    write_features(stage, layout.RIVAL)


if __name__ == "__main__":
    run("rival_embed", rival_embed, resumable=True)
