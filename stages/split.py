"""Draw the rounds and the final model's fold, and audit each for leaks."""

from fdrd.core import layout
from fdrd.core.manifest import Manifest
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.protocols.audit import audit
from fdrd.protocols.folds import save_folds
from fdrd.protocols.unpaired import FEWEST_PAIRED, SplitParams, final_fold, unpaired_rounds


def split(stage: Stage) -> None:
    params, manifest = SplitParams.parse(stage.params), Manifest.load(layout.LABELS)
    rounds, final = unpaired_rounds(manifest, params), final_fold(manifest, params.seed)
    for fold in (*rounds, final):
        audit(fold, manifest)
    save_folds(stage.out(layout.ROUNDS), rounds)
    save_folds(stage.out(layout.FINAL_FOLD), [final])
    if rounds[0].probe:
        say(f"{manifest.dataset}: {len(rounds)} rounds, none of which trains on a probe")
    else:
        say(f"fewer than {FEWEST_PAIRED} people have both modalities: all train; accuracy is not measured")


if __name__ == "__main__":
    run("split", split)
