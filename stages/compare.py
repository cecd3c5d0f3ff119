"""Train and score one rival method."""

from fdrd.comparison.rerun import rerun_row
from fdrd.comparison.rivals import rival_changes
from fdrd.core.stage import Stage, run


def compare(stage: Stage) -> None:
    rerun_row(stage, rival_changes(stage.item, stage.params))


if __name__ == "__main__":
    run("compare", compare, resumable=True, shared=False)
