"""Commands for comparing methods."""

from pathlib import Path
from typing import Annotated

import typer

from fdrd.core import layout
from fdrd.core.errors import UserError

app = typer.Typer()


@app.command()
def tune(
    methods: Annotated[list[str] | None, typer.Argument(help="Default: fdrd and compare.methods.")] = None,
) -> None:
    """Try three learning rates for each method on a dev round, and write the best into params.yaml."""
    from fdrd.core.files import read_json, write_json
    from fdrd.core.graph import upstream
    from fdrd.core.params import lookup, read_params
    from fdrd.project import presets
    from fdrd.project.freshness import read_lock, require_reproduced

    read_lock()
    params = read_params()
    if lookup(params, "data.subset") != "dev":
        raise UserError("tuning on the published rounds would bias them. Run `fdrd preset dev` first.")
    shared = [stage.name for stage in upstream("baselines") if stage.name != "baselines"]
    current = require_reproduced(*shared, optional=[stage.name for stage in upstream("evaluate")])
    from fdrd.comparison.search import rate_params, search

    file = layout.METRICS / "searches" / f"{read_json(layout.METRICS / 'data.json')['dataset']}.json"
    for method in methods or ["fdrd", *params["compare"]["methods"]]:
        found = search(method, current)
        write_json(file, (read_json(file) if file.exists() else {}) | {method: found})
        best = rate_params(method, max(found, key=found.__getitem__))
        presets.apply([], settings := [f"{key}={rate}" for key, rate in best.items()])
        print(*settings)


@app.command()
def exchange(folder: Path) -> None:
    """Write the crops and each round's lists, for a method in your own code."""
    from fdrd.comparison.exchange import hand_out
    from fdrd.core.manifest import Manifest
    from fdrd.core.outputs import NEW_FOLDER, claim
    from fdrd.project.freshness import read_lock, require_reproduced
    from fdrd.protocols.folds import load_folds

    read_lock()
    if folder.resolve().is_relative_to(Path.cwd()):
        raise UserError(
            f"{folder} is inside the project, where its faces could be committed. Name one outside."
        )
    claim([(folder, NEW_FOLDER)])
    require_reproduced("align", "split")
    hand_out(folder, Manifest.load(layout.LABELS), load_folds(layout.ROUNDS))
    print(
        f"wrote {folder}. Save features as {folder}/NAME/round-01.npy and so on, one row for each crop. Then:"
    )
    print(f"fdrd preset --set compare.external_folder={folder.resolve()} --set 'compare.external=[NAME]'")


@app.command()
def difference(
    result: Path, other: Path, figure: Annotated[str, typer.Option(help="Such as vr_at_far_01.")] = "rank1"
) -> None:
    """The first saved result less the second, with a 95% interval paired over their shared rounds."""
    from fdrd.reporting.comparing import Scores, difference_text

    first, second = map(Scores.of_result, (result, other))
    for way in first.directions:
        print(f"{way}: {difference_text(first, second, way, figure)}")
