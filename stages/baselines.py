"""Score what needs no training: each network as it comes, and the closed form of them all."""

from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.manifest import Manifest
from fdrd.core.progress import progress, say
from fdrd.core.stage import Stage, run
from fdrd.evaluation.rounds import rank1_lines
from fdrd.evaluation.vectors import unit
from fdrd.model.features import as_they_come, untuned_features
from fdrd.model.scoring import Scorer
from fdrd.protocols.folds import tested_folds


def baselines(stage: Stage) -> None:
    scorer, experts = Scorer(stage.params, Manifest.load(layout.LABELS)), stage.params["experts"]["joined"]
    features, folds, rounds = untuned_features(experts, scorer.post.mirror), tested_folds(layout.ROUNDS), {}
    plain = {row: unit(x.numpy()) for row, x in as_they_come(experts).items()}
    with progress("baselines", len(folds), "rounds") as bar:
        for fold in folds:
            rows = {"closed_form": scorer.adapted(features, fold)} | plain
            rounds[fold.name] = {row: scorer.score(x, fold) for row, x in rows.items()}
            bar.update()
    write_json(stage.out(layout.BASELINES), rounds)
    say(*rank1_lines(rounds, scorer.directions))


if __name__ == "__main__":
    run("baselines", baselines)
