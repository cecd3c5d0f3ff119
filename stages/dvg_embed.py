"""Each round's features of every picture, from DVG's recogniser."""

from shutil import copyfile

from fdrd.core import layout
from fdrd.core.stage import RANK, Stage, run
from fdrd.model.features import pairs_file
from fdrd.protocols.folds import load_folds
from fdrd.training.embedding import write_features


def dvg_embed(stage: Stage) -> None:
    write_features(stage, layout.RECOGNISER)
    for fold in load_folds(layout.ROUNDS) if not RANK else []:
        copyfile(pairs_file(layout.RECOGNISER, fold.name), pairs_file(stage.out(layout.FEATURES), fold.name))


if __name__ == "__main__":
    run("dvg_embed", dvg_embed, resumable=True)
