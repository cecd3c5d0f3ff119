"""All of DVG on the final fold, for the model that is put to work."""

from functools import partial

from fdrd.core import layout
from fdrd.core.stage import Stage, run
from fdrd.methods.dvg.generator import generator_trainer
from fdrd.methods.dvg.pair_features import embedding_pairs
from fdrd.methods.dvg.pairs import sampling
from fdrd.methods.dvg.recogniser import recogniser_trainer
from fdrd.training.driver import drive, training


def dvg_final(stage: Stage) -> None:
    generators, generated = stage.scratch / "generator", stage.scratch / "generated"
    drive(
        stage,
        layout.FINAL_FOLD,
        training("generator", generator_trainer, generators),
        sampling(generators, generated),
        training("recogniser", partial(recogniser_trainer, generated), stage.out(layout.FINAL_WEIGHTS)),
        embedding_pairs(generated, stage.out(layout.FINAL_WEIGHTS)),
    )


if __name__ == "__main__":
    run("dvg_final", dvg_final, resumable=True)
