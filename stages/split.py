"""Draw or read the rounds and the final model's fold, and audit each for leaks."""

from fdrd.core import layout
from fdrd.core.errors import UserError
from fdrd.core.files import read_json
from fdrd.core.manifest import Manifest
from fdrd.core.progress import say
from fdrd.core.stage import Stage, run
from fdrd.protocols.audit import audit, audit_people
from fdrd.protocols.drawn import FEWEST_PAIRED, SplitParams, drawn_rounds, final_fold
from fdrd.protocols.folds import save_folds
from fdrd.protocols.official import Listed, official_rounds


def split(stage: Stage) -> None:
    params, manifest = SplitParams.parse(stage.params), Manifest.load(layout.LABELS)
    given = read_json(layout.LABELS / "protocols.json")
    tested = None if given["tested"] is None else set(given["tested"])
    if params.official == "none":
        rounds = drawn_rounds(manifest, params, tested)
    elif params.official in given["official"]:
        listed = [Listed(**fold) for fold in given["official"][params.official]]
        rounds, absent = official_rounds(manifest, listed, params.only)
        if absent:
            say(f"{len(absent)} listed pictures are missing or were cleaned out, such as {min(absent)}")
    else:
        raise UserError(
            f"split.official is {params.official!r}. For this data, choose from: "
            f"{', '.join(['none', *given['official']])}. Official protocols need the whole set, with its "
            "protocol files and no test set."
        )
    final = final_fold(manifest, params.seed, tested)
    for fold in (*rounds, final):
        audit(fold, manifest)
        if tested or params.protocol == "paired" or params.official != "none":
            audit_people(fold)
    save_folds(stage.out(layout.ROUNDS), rounds)
    save_folds(stage.out(layout.FINAL_FOLD), [final])
    if rounds[0].probe:
        say(f"{manifest.dataset}: {len(rounds)} rounds, none of which trains on a probe")
    else:
        say(f"fewer than {FEWEST_PAIRED} people have both modalities: all train; accuracy is not measured")


if __name__ == "__main__":
    run("split", split)
