"""`fdrd collection`: all that the page does, from a terminal."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdrd.cli.printing import finish, left_out_json, show
from fdrd.cli.recognise import Cropped, Demo, Json
from fdrd.core.errors import UserError

if TYPE_CHECKING:
    from fdrd.collection.collection import Collection
    from fdrd.collection.views import Action, Candidate, Face, Person

app = typer.Typer(no_args_is_help=True, help="Review, search and export a collection, as its page does.")

LARGEST = 2**31
Gallery = Annotated[
    Path, typer.Option("--gallery", metavar="FILE", envvar="FDRD_GALLERY", help="The gallery.")
]
Id = Annotated[int, typer.Argument(min=1, max=LARGEST)]
Offset = Annotated[int, typer.Option(min=0, max=LARGEST, help="How many to pass over.")]
Limit = Annotated[int, typer.Option(min=1, max=LARGEST, help="How many to list.")]


@app.command()
def faces(
    gallery: Gallery,
    which: Annotated[
        str, typer.Argument(help="open, suggested, confirmed, portraits, unknown, not-a-face or removed.")
    ] = "open",
    name: Annotated[str | None, typer.Option(help="Only this person's.")] = None,
    offset: Offset = 0,
    limit: Limit = 100,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """List faces with their ids. Unnamed ones come the surest first."""
    collection = _open(gallery, demo)
    collection.suggestions.refresh_all()
    found = collection.faces.find(which, name, offset, limit)  # type: ignore[arg-type]
    finish(as_json, asdict(found), [*map(_face_line, found.items), f"{len(found.items)} of {found.total}"])


@app.command()
def face(face: Id, gallery: Gallery, demo: Demo = False, as_json: Json = False) -> None:
    """Show one face's candidates."""
    review = _open(gallery, demo).faces.review(face)
    rejected = [f"  rejected: {name}" for name in review.rejected.values()]
    finish(
        as_json,
        asdict(review),
        [_face_line(review.face), *map(_candidate_line, review.candidates), *rejected],
    )


@app.command()
def verdict(
    verdict: Annotated[str, typer.Argument(help="confirm, reject, allow, unknown, not-a-face or reopen.")],
    faces: list[int],
    gallery: Gallery,
    name: Annotated[str | None, typer.Option(help="For the first three. A new one adds a person.")] = None,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Give a verdict on faces, by their ids."""
    _tell(as_json, verdict, _open(gallery, demo).verdicts.give(verdict, faces, name))  # type: ignore[arg-type]


@app.command()
def undo(
    gallery: Gallery,
    action: Annotated[int | None, typer.Argument(min=1, max=LARGEST, help="By default the latest.")] = None,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Take a verdict back."""
    _tell(as_json, "undone", _open(gallery, demo).verdicts.undo(action))


@app.command()
def pages(
    gallery: Gallery,
    faceless: Annotated[bool, typer.Option("--faceless", help="Only those with no face found.")] = False,
    offset: Offset = 0,
    limit: Limit = 100,
    as_json: Json = False,
) -> None:
    """List the scans' pages with their ids."""
    found = _open(gallery).files.pages(faceless=faceless, offset=offset, limit=limit)
    lines = [
        f"{x.id:7} {x.file}, page {x.number}: {x.width} x {x.height}, {x.faces} faces" for x in found.items
    ]
    finish(as_json, asdict(found), [*lines, f"{len(lines)} of {found.total}"])


@app.command()
def skipped(gallery: Gallery, as_json: Json = False) -> None:
    """List the files that could not be used, each with the cause."""
    found = _open(gallery).files.skipped(limit=LARGEST)
    finish(as_json, asdict(found), [f"{x.file}: {x.cause}" for x in found.items])


@app.command()
def draw(
    page: Id,
    box: Annotated[str, typer.Argument(metavar="L,T,R,B")],
    gallery: Gallery,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Add a face that the detector missed, on the page with that id."""
    from fdrd.inference.inputs import parsed_box

    _tell(as_json, "drawn", _open(gallery, demo).faces.draw(page, parsed_box(box)))


@app.command()
def strangers(
    gallery: Gallery, offset: Offset = 0, limit: Limit = 100, demo: Demo = False, as_json: Json = False
) -> None:
    """List groups of unnamed faces. `verdict confirm` with a group's ids names it."""
    collection = _open(gallery, demo)
    collection.catch_up()
    found = collection.strangers.groups(offset, limit)
    finish(as_json, asdict(found), [f"{x.size:5} faces: {' '.join(map(str, x.faces))}" for x in found.items])


@app.command()
def people(
    gallery: Gallery,
    text: Annotated[str, typer.Argument(help="Part of a name, or an authority ID.")] = "",
    few: Annotated[bool, typer.Option("--few", help="Only those with too few portraits.")] = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """List people, or search them by name."""
    collection = _open(gallery, demo)
    collection.suggestions.refresh_all()
    found = collection.people.find(text, needing_portraits=few, limit=LARGEST)
    finish(as_json, asdict(found), list(map(_person_line, found.items)))


@app.command()
def rename(name: str, new_name: str, gallery: Gallery, as_json: Json = False) -> None:
    """Mend a name."""
    _show_person(as_json, _open(gallery).people.rename(name, new_name))


@app.command()
def link(name: str, authority: str, gallery: Gallery, as_json: Json = False) -> None:
    """Give a person an authority ID, such as Wikidata's Q7259. An empty one takes it away."""
    _show_person(as_json, _open(gallery).people.link(name, authority))


@app.command()
def merge(name: str, into: str, gallery: Gallery, demo: Demo = False, as_json: Json = False) -> None:
    """Give all of one person's faces to another. This cannot be undone."""
    _show_person(as_json, _open(gallery, demo).people.merge(name, into))


@app.command()
def search(
    picture: Path,
    gallery: Gallery,
    page: Annotated[int, typer.Option(min=1)] = 1,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Find who a picture may show, and the faces that are most like it."""
    collection, lines = _open(gallery, demo), []
    collection.suggestions.refresh_all()
    for sought in (found := collection.search(picture, page=page, cropped=cropped)):
        lines += [f"{list(sought.box)} {sought.flaw or ''}", *map(_candidate_line, sought.candidates)]
        lines += [f"  {x.score:6.3f} {_face_line(x.face)}" for x in sought.lookalikes]
    finish(as_json, list(map(asdict, found)), lines)


@app.command()
def export(
    gallery: Gallery,
    what: Annotated[str, typer.Argument(help="csv, json, xmp or dataset.")],
    path: Annotated[
        Path | None, typer.Argument(help="A file, or a folder. With none, sidecars go beside the originals.")
    ] = None,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Write a row for each face, XMP sidecars, or a data set to train on."""
    if what not in ("csv", "json", "xmp", "dataset") or not (path or what == "xmp"):
        raise UserError("export takes csv FILE, json FILE, xmp, xmp FOLDER or dataset FOLDER.")
    done = getattr(_open(gallery, demo).export, what)(path)
    line = f"wrote {done.written} {'sidecars' if what == 'xmp' else 'faces'}"
    finish(as_json, {"written": done.written, **left_out_json(done)}, [line], done, [path])


@app.command()
def model(
    gallery: Gallery,
    model: Annotated[str | None, typer.Argument(metavar="[fast|best|DIR]")] = None,
    now: Annotated[bool, typer.Option("--now", help="Do not wait for originals that are missing.")] = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Show the model, or change it. Every name, box and verdict is kept."""
    from fdrd.cli.watching import watching

    collection = _open(gallery, demo)
    if model:
        collection.models.begin(model)
        with watching() as watch:
            collection.models.finish(watch)
            if now:
                collection.models.switch()
    state = collection.models.state()
    lines = [f"the model is {state.model}"]
    if state.next_model:
        lines.append(f"the change to {state.next_model} is not finished")
    lines += [
        f"it waits for an original of {name}; enrol one, or pass --now" for name in state.people_awaiting
    ]
    if state.awaiting_originals:
        lines.append(
            f"{state.awaiting_originals} faces keep their earlier model until their originals are given"
        )
    show(as_json, asdict(state), lines)
    raise typer.Exit(1 if model and state.next_model else 0)


def _open(gallery: Path, demo: bool = False) -> Collection:
    from fdrd.collection.collection import Collection

    return Collection(gallery, demo=demo)


def _tell(as_json: bool, what: str, action: Action) -> None:
    faces = " ".join(map(str, action.faces))
    finish(as_json, asdict(action), [f"action {action.id}, {what}: {faces} {action.name or ''}".strip()])


def _show_person(as_json: bool, person: Person) -> None:
    finish(as_json, asdict(person), [_person_line(person)])


def _face_line(face: Face) -> str:
    said = face.name or face.verdict
    if face.suggested_name:
        said += f", perhaps {face.suggested_name} ({face.probability:.0%})"
    place = f"{face.file or 'no file'}, page {face.page} {list(face.box)}" if face.box else "no original"
    return f"{face.id:7} {place}: {said}"


def _candidate_line(candidate: Candidate) -> str:
    return f"  {candidate.probability:4.0%} {candidate.name}"


def _person_line(person: Person) -> str:
    portraits = (
        f"{person.portraits} portrait{'s' * (person.portraits != 1)}{' (too few)' * person.needs_portraits}"
    )
    name = f"{person.name} [{person.authority}]" if person.authority else person.name
    return f"{name}: {portraits}, {person.confirmed} confirmed, {person.suggested} suggested"
