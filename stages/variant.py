"""Score the pipeline with some params changed."""

from fdrd.comparison.rerun import rerun_row
from fdrd.comparison.variants import changes_of
from fdrd.core.stage import Stage, run


def variant(stage: Stage) -> None:
    rerun_row(stage, changes_of(stage.item, stage.params))


if __name__ == "__main__":
    run("variant", variant, resumable=True, shared=False)
