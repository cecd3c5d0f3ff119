"""Export the final model, with its thresholds and card."""

from fdrd.bundling.trained import BundleParams, bundle_fold
from fdrd.core import layout
from fdrd.core.files import write_json
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.model.network_files import weights_file
from fdrd.protocols.folds import load_folds


def bundle(stage: Stage) -> None:
    (fold,) = load_folds(layout.FINAL_FOLD)
    weights = weights_file(layout.FINAL_WEIGHTS, fold.name)
    tuned_from = BundleParams.parse(stage.params).tuned_from
    measured = bundle_fold(stage.out(layout.BUNDLE), fold, weights, stage.params, tuned_from)
    write_json(stage.out(layout.METRICS / "final.json"), measured)
    say(f"{measured['dataset']}: the model is ready in {layout.BUNDLE}")


if __name__ == "__main__":
    run("bundle", bundle)
