"""The commands that read a collection's folders."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdrd.cli.printing import show
from fdrd.cli.recognise import Demo, Json, Model

if TYPE_CHECKING:
    from fdrd.collection.collection import Collection

app = typer.Typer()

Scans = Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Folders of scans.")]
Portraits = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FOLDER",
        help="With a subfolder for each person; may be repeated. By default `portraits` in the first FOLDER.",
    ),
]
Gallery = Annotated[
    Path | None, typer.Option(metavar="FILE", help="By default fdrd.gallery in the first FOLDER.")
]


@app.command()
def serve(
    folders: Scans,
    portraits: Portraits = None,
    gallery: Gallery = None,
    model: Model = None,
    host: Annotated[str, typer.Option(help="Any but a loopback address needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8765,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    demo: Demo = False,
) -> None:
    """Name the people in folders of cartoons, in a browser."""
    import threading
    import webbrowser

    from fdrd.web import app as web

    def ready(address: str) -> None:
        print(
            f"fdrd is at {address}\nYour work is kept in {collection.store.path}. Ctrl-C stops.", flush=True
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    collection = _open(folders, portraits, gallery, model, demo)
    web.serve(collection, host, port, ready)


@app.command()
def index(
    folders: Scans,
    portraits: Portraits = None,
    gallery: Gallery = None,
    model: Model = None,
    retry: Annotated[bool, typer.Option("--retry", help="Read skipped files again.")] = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Read what is new or changed in the folders, as `serve` does."""
    from fdrd.cli.watching import watching

    collection = _open(folders, portraits, gallery, model, demo)
    with watching() as watch:
        done = collection.update(watch, retry)
    counts, skipped = collection.counts(), collection.files.skipped(limit=-1).items
    lines = [f"skipped {x.file}: {x.cause}" for x in skipped]
    lines.append(
        f"{done.new_or_changed} files were new or changed, {done.unchanged} unchanged, {done.gone} gone"
    )
    lines.append(f"{counts.open} faces are to be reviewed; there are {counts.people} people")
    show(as_json, asdict(done) | {"counts": asdict(counts), "skipped": list(map(asdict, skipped))}, lines)
    raise typer.Exit(1 if skipped else 0)


def _open(
    scans: list[Path], portraits: list[Path] | None, gallery: Path | None, model: str | None, demo: bool
) -> Collection:
    from fdrd.collection.collection import Collection
    from fdrd.collection.folders import GALLERY_FILE

    return Collection(gallery or scans[0] / GALLERY_FILE, scans, portraits or (), model=model, demo=demo)
