"""Commands for a DVC project."""

import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from fdrd.cli.printing import finish
from fdrd.core import layout
from fdrd.core.errors import UserError, printable

app = typer.Typer()


@app.command()
def preset(
    names: Annotated[list[str] | None, typer.Argument(help="Presets to apply. With none, list them.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", "-S", metavar="KEY=VALUE", help="Then set a param.")
    ] = None,
) -> None:
    """Rewrite params.yaml from presets, and print what changed."""
    from fdrd.project import presets

    if not names and not settings:
        for name, description in presets.available().items():
            print(f"{name:15} {description}")
        return
    changed = presets.apply(names or [], settings or [])
    for key, (old, new) in changed.items():
        print(printable(f"{key}: {old} -> {new}"))
    if not changed:
        print("nothing changed")


@app.command()
def init(folder: Path) -> None:
    """Write a new DVC project, ready for `dvc repro`."""
    from fdrd.project.template import create_project

    create_project(folder)
    print(printable(f"wrote {folder}. In it, run `git commit -m Start` and `dvc repro`."))
    if not str(folder.resolve()).isascii():
        print(
            "warning: DVC's queue hangs under a path with letters outside ASCII, as this one has. "
            "Move the project before you use `dvc exp run --queue`; all else works here.",
            file=sys.stderr,
        )


@app.command()
def save(
    name: Annotated[str, typer.Argument(show_default=False)] = "",
    group: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL=FILE", help="Also score the people named in FILE, one a line, and the rest."
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a result of another study.")] = False,
    rows: Annotated[
        bool, typer.Option("--rows", help="Save each row under `compare` instead, with NAME before its name.")
    ] = False,
) -> None:
    """Save the run as metrics/results/<data set>/NAME.json, merging rounds run in parts."""
    from fdrd.core.files import read_json
    from fdrd.core.graph import Declaration, selected_stages
    from fdrd.project.freshness import read_lock, require_reproduced
    from fdrd.reporting.results import BESIDES, save_result

    if not all("=" in pair for pair in group or []):
        raise UserError("--group takes LABEL=FILE, such as casia=names.txt.")
    name_lists = {label: Path(file) for label, _, file in (pair.partition("=") for pair in group or [])}
    lock, stages = read_lock(), list(map(Declaration.read, selected_stages()))
    if rows:
        compared = [x for x in stages if x.outs[0].match(f"{layout.SCORED}/row-*")]
        targets = {name + stage.name.partition("@")[2]: stage.name for stage in compared}
        if not targets:
            raise UserError("the lists under `compare` in params.yaml are empty, so there is no row to save.")
    else:
        targets = {name: "evaluate"}
    measuring = {x.name: out for x in stages for out in x.outs if out in BESIDES and not rows}
    fresh = require_reproduced(*targets.values(), optional=measuring)
    extras = {BESIDES[measuring[stage]]: read_json(measuring[stage]) for stage in fresh}
    for saved, target in targets.items():
        print(save_result(saved, target, lock, name_lists, replace, extras))


@app.command()
def tables(
    results: Annotated[list[Path] | None, typer.Argument(help="Saved results, the reference first.")] = None,
    figure: Annotated[str, typer.Option(help="Such as vr_at_far_01.")] = "rank1",
    latex: Annotated[bool, typer.Option("--latex", help="For booktabs, in place of Markdown.")] = False,
) -> None:
    """Print a table of saved results. With none, rewrite the tables marked in README.md and docs/."""
    from fdrd.reporting.tables import marked_table, outdated, results_table, rewrite

    if results:
        table = results_table(results, figure)
        print(table.latex() if latex else table.markdown(), end="")
        return
    if latex or figure != "rank1":
        raise UserError("--latex and --figure need the results to print. Name their files.")
    pages = rewrite(outdated(Path(), "results", marked_table))
    print("\n".join(printable(str(page)) for page in pages) or "no page changed")


@app.command()
def bundle(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder for the bundle.")],
    portraits: Annotated[Path | None, typer.Argument(help="One subfolder per person, or a CSV.")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="fast|best", help="The ready model to start from. Default: best.")
    ] = None,
    weights: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Inception-ResNet-v1, in place of a ready model."),
    ] = None,
    detector: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="SCRFD or RetinaFace as ONNX. Default: SCRFD, fetched."),
    ] = None,
    round_number: Annotated[
        int | None, typer.Option("--round", help="Bundle this round's model instead.")
    ] = None,
) -> None:
    """Make a bundle with no training: from a ready model and your portraits, or from a round."""
    from fdrd.core.outputs import NEW_FOLDER, claim
    from fdrd.inference.ready import READY

    if (portraits is None) == (round_number is None) or (round_number and (model or weights or detector)):
        raise UserError("give either a folder of labelled portraits, or --round alone.")
    if model not in (None, *READY) or (model and weights):
        raise UserError(f"--model takes {' or '.join(READY)}, and cannot stand beside --weights.")
    claim([(out, NEW_FOLDER)])  # not even an earlier bundle, since galleries may depend on it
    for file in filter(None, (portraits, weights, detector)):
        file.stat()
    out.parent.mkdir(parents=True, exist_ok=True)
    left_out = None
    with tempfile.TemporaryDirectory(dir=out.resolve().parent, prefix=".bundle-") as scratch:
        (folder := Path(scratch, "bundle")).mkdir()
        if portraits:
            from fdrd.bundling.portraits import bundle_portraits

            left_out = bundle_portraits(folder, portraits, model, weights, detector)
        else:
            _bundle_round(folder, f"round-{round_number:02d}")
        folder.replace(out.resolve())
    finish(False, None, [f"wrote {out}"], left_out)


def _bundle_round(folder: Path, name: str) -> None:
    from fdrd.bundling.trained import bundle_fold
    from fdrd.core.params import read_params
    from fdrd.networks.state import read_label
    from fdrd.project.freshness import require_reproduced
    from fdrd.protocols.folds import load_folds

    require_reproduced("evaluate")
    folds = {fold.name: fold for fold in load_folds(layout.ROUNDS)}
    if name not in folds:
        raise UserError(f"there is no {name}. The project has: {', '.join(folds)}.")
    weights = Path(read_label(layout.FEATURES / f"{name}.safetensors")["weights"])
    bundle_fold(folder, folds[name], weights, read_params(), tuned_from=0)
