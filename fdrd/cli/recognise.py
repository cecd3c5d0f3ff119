"""Commands that put a bundle to work. Exit status 1 means that some pictures could not be used."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdrd.cli.printing import finish, show
from fdrd.core.errors import UserError
from fdrd.core.layout import BUNDLE

if TYPE_CHECKING:
    from fdrd.alignment.faces import Box
    from fdrd.inference.recognizer import Recognizer

app = typer.Typer()

Model = Annotated[Path, typer.Option(metavar="DIR", help="The model bundle.")]
Demo = Annotated[bool, typer.Option("--demo", help="Allow the demo's bundle, which knows no real faces.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
GalleryFile = Annotated[Path, typer.Option("--gallery", metavar="FILE", help="The gallery.")]
Modality = Annotated[
    str | None, typer.Option(help="Such as caricature or photo. By default the model tells.")
]
Cropped = Annotated[bool, typer.Option("--cropped", help="Each whole picture is a face.")]
GivenBox = Annotated[str | None, typer.Option(metavar="L,T,R,B", help="The face's box, in pixels.")]
Far = Annotated[float, typer.Option(help="The accepted rate of false matches, as a fraction.")]
Pictures = Annotated[list[Path], typer.Argument(metavar="PICTURE_OR_FOLDER...")]


@app.command()
def verify(
    a: Path,
    b: Path,
    model: Model = BUNDLE,
    far: Far = 0.01,
    modality: Annotated[
        str | None, typer.Option(metavar="M[,M]", help="Of both pictures, or of each.")
    ] = None,
    box_a: GivenBox = None,
    box_b: GivenBox = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Tell whether two pictures show the same person."""
    first, comma, second = (modality or "").partition(",")
    modalities = (first or None, (second if comma else first) or None)
    result = _open(model, demo).verify(
        a, b, modalities=modalities, boxes=(_box(box_a), _box(box_b)), cropped=cropped, far=far
    )
    verdict = "same person" if result.same else "not the same person"
    finish(
        as_json, asdict(result), [f"{verdict} (score {result.score:.3f}, threshold {result.threshold:.3f})"]
    )


@app.command()
def enroll(
    people: Annotated[Path, typer.Argument(metavar="FOLDER_OR_CSV")],
    gallery: GalleryFile,
    model: Model = BUNDLE,
    modality: Modality = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Add people to a gallery: one subfolder each, or a CSV of path,identity[,modality]."""
    result = _open(model, demo).enroll(people, gallery, modality=modality, cropped=cropped)
    line = f"added {result.added} pictures; {result.skipped} were there already"
    finish(as_json, asdict(result), [line], result.failures)


@app.command()
def identify(
    pictures: Pictures,
    gallery: GalleryFile,
    model: Model = BUNDLE,
    top: Annotated[int, typer.Option(help="How many matches to show for each face.")] = 5,
    far: Far = 0.01,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a CSV.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a sheet: .html, .png or .jpg.")
    ] = None,
    modality: Modality = None,
    box: GivenBox = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Name every face found, or call it unknown."""
    from fdrd.inference import output
    from fdrd.inference.gallery import Gallery

    _protect([csv, sheet], [gallery, *pictures], model)
    if sheet:
        output.check_sheet(sheet)
    report = _open(model, demo).identify(
        pictures, gallery, top=top, far=far, modality=modality, box=_box(box), cropped=cropped
    )
    lines = []
    for found in report.results:
        face = found.face
        lines.append(
            f"{face.source} {list(face.box)} {face.modality}: {found.identity} "
            f"(threshold {found.threshold:.3f})"
        )
        lines += [f"  {match.score:6.3f} {match.identity}" for match in found.matches]
    content = {
        "faces": list(map(output.as_json, report.results)),
        "failures": list(map(asdict, report.failures)),
    }
    show(as_json, content, lines, report.failures)
    if csv:
        output.write_csv(csv, report)
    if sheet:
        output.write_sheet(sheet, report, Gallery(gallery))
    raise typer.Exit(1 if report.failures else 0)


@app.command()
def embed(
    pictures: Pictures,
    out: Annotated[
        Path, typer.Option(metavar="FILE.npz", help="Holds features, paths, boxes and modalities.")
    ],
    model: Model = BUNDLE,
    all_faces: Annotated[
        bool, typer.Option("--all-faces", help="Every face, not only the main one.")
    ] = False,
    modality: Modality = None,
    box: GivenBox = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Write the features of each picture's main face."""
    from fdrd.inference.output import write_arrays

    _protect([out], pictures, model)
    report = _open(model, demo).embed(
        pictures, modality=modality, box=_box(box), cropped=cropped, all_faces=all_faces
    )
    if report.results:
        write_arrays(out, report.results)
    content = {"faces": len(report.results), "failures": list(map(asdict, report.failures))}
    line = (
        f"wrote {len(report.results)} faces to {out}"
        if report.results
        else "no faces, so nothing was written"
    )
    finish(as_json, content, [line], report.failures)


@app.command()
def export(
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the graph.")],
    model: Model = BUNDLE,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Write the recogniser as one ONNX graph with a dynamic batch."""
    _protect([onnx], [], model)
    recognizer = _open(model, demo)
    recognizer.export(onnx)
    card = recognizer.card.model_dump(include={"input", "modalities", "alignment"})
    finish(
        as_json,
        {"onnx": str(onnx), **card},
        [f"wrote {onnx}", *(f"  {k}: {v}" for k, v in card["input"].items())],
    )


@app.command()
def people(gallery: GalleryFile, as_json: Json = False) -> None:
    """List a gallery's people, with their numbers of pictures."""
    from fdrd.inference.gallery import Gallery

    counts = Gallery(gallery).people()
    finish(as_json, counts, [f"{count:5} {name}" for name, count in counts.items()])


@app.command()
def remove(names: list[str], gallery: GalleryFile, as_json: Json = False) -> None:
    """Erase people from a gallery."""
    from fdrd.inference.gallery import Gallery

    Gallery(gallery).remove(*names)
    finish(as_json, {"removed": names}, [f"removed {name}" for name in names])


def _open(model: Path, demo: bool) -> "Recognizer":
    from fdrd.inference.recognizer import Recognizer

    return Recognizer(model, demo=demo)


def _box(text: str | None) -> "Box | None":
    if text is None:
        return None
    try:
        left, top, right, bottom = map(float, text.split(","))
    except ValueError:
        raise UserError(
            f"a box is four numbers, left,top,right,bottom, such as 40,20,200,220, not {text!r}."
        ) from None
    return left, top, right, bottom


def _protect(outputs: list[Path | None], inputs: list[Path], model: Path) -> None:
    taken = {path.resolve() for path in (*inputs, *model.glob("*"))}
    for output in filter(None, outputs):
        if output.resolve() in taken or output.is_dir():
            raise UserError(
                f"{output} is a folder, an input or another output, and was left alone. Name a new file."
            )
        taken.add(output.resolve())
