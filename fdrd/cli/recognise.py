"""Commands that put a bundle to work. Exit status 1 means that some pictures could not be used."""

import gc
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fdrd.cli.printing import finish, left_out_json, show

if TYPE_CHECKING:
    from fdrd.alignment.faces import Box
    from fdrd.inference.recognizer import Recognizer
    from fdrd.inference.results import Embedding, Report

app = typer.Typer()

Model = Annotated[
    str | None,
    typer.Option(
        metavar="fast|best|DIR",
        help="A ready model, or a bundle. By default the gallery's, or else models/final, or else best.",
    ),
]
Demo = Annotated[bool, typer.Option("--demo", help="Allow the demo's bundle, which knows no real faces.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
GalleryFile = Annotated[Path, typer.Option("--gallery", metavar="FILE", help="The gallery.")]
Modality = Annotated[
    str | None, typer.Option(help="Such as caricature or photo. By default the model tells.")
]
Cropped = Annotated[bool, typer.Option("--cropped", help="Each whole picture is a face.")]
GivenBox = Annotated[str | None, typer.Option(metavar="L,T,R,B", help="The face's box, in pixels.")]
Page = Annotated[int | None, typer.Option(min=1, help="One page of a PDF, TIFF or HEIC file, from 1.")]
Far = Annotated[float, typer.Option(help="The accepted rate of false matches, as a fraction.")]
Pictures = Annotated[list[Path], typer.Argument(metavar="PICTURE_OR_FOLDER...")]


@app.command()
def verify(
    a: Path,
    b: Path,
    model: Model = None,
    far: Far = 0.01,
    modality: Annotated[
        str | None, typer.Option(metavar="M[,M]", help="Of both pictures, or of each.")
    ] = None,
    box_a: GivenBox = None,
    box_b: GivenBox = None,
    page_a: Page = None,
    page_b: Page = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Tell whether two pictures show the same person."""
    gc.disable()  # two pictures leave little garbage, and libraries load sooner
    first, comma, second = (modality or "").partition(",")
    modalities = (first or None, (second if comma else first) or None)
    boxes = _box(box_a), _box(box_b)
    result = _open(model, demo).verify(
        a, b, modalities=modalities, boxes=boxes, pages=(page_a, page_b), cropped=cropped, far=far
    )
    verdict = "same person" if result.same else "not the same person"
    line = f"{verdict} (score {result.score:.3f}, threshold {result.threshold:.3f})"
    if flaws := [f"the face in {x} is {flaw}" for x, flaw in zip((a, b), result.flaws, strict=True) if flaw]:
        line = f"cannot tell: {', and '.join(flaws)}"
    finish(as_json, asdict(result), [line])


@app.command()
def enroll(
    people: Annotated[Path, typer.Argument(metavar="FOLDER_OR_CSV")],
    gallery: GalleryFile,
    model: Model = None,
    name: Annotated[
        str | None,
        typer.Option(help="Who is shown. The argument is then a picture, or a folder of that person."),
    ] = None,
    modality: Modality = None,
    box: GivenBox = None,
    page: Page = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Add people to a gallery: one subfolder each, or a CSV with the columns path and identity.

    The CSV may also have modality, page, and left, top, right and bottom. That of `identify` will do.
    """
    result = _open(model, demo).enroll(
        people if name is None else {name: people},
        gallery,
        modality=modality,
        box=_box(box),
        page=page,
        cropped=cropped,
    )
    lines = [f"made a new gallery, {gallery}"] if result.created else []
    lines.append(f"added {result.added} pictures; {result.skipped} were there already")
    finish(as_json, asdict(result), lines, result)


@app.command()
def identify(
    pictures: Pictures,
    gallery: GalleryFile,
    model: Model = None,
    top: Annotated[int, typer.Option(help="How many matches to show for each face.")] = 5,
    far: Far = 0.01,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a CSV.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a sheet: .html, .png or .jpg.")
    ] = None,
    modality: Modality = None,
    box: GivenBox = None,
    page: Page = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Name every face found, or call it likely or unknown."""
    from fdrd.cli.keeping import Keeper, end
    from fdrd.core.outputs import claim
    from fdrd.inference import output
    from fdrd.inference.gallery import Gallery
    from fdrd.inference.matches import MATCHES, write_csv

    if sheet:
        output.check_sheet(sheet)
    claim([(csv, MATCHES), (sheet, output.SHEET)], [gallery, *pictures])
    recognizer, keeper = _open(model, demo), Keeper(csv, write_csv)
    report = keeper.run(
        lambda: recognizer.identify(
            pictures,
            gallery,
            top=top,
            far=far,
            modality=modality,
            box=_box(box),
            page=page,
            cropped=cropped,
            watch=keeper,
        )
    )
    lines = []
    for found in report.results:
        face = found.face
        lines.append(
            f"{face.place} {list(face.box)} {face.modality}: {output.verdict_of(found)} "
            f"(threshold {found.threshold:.3f})"
        )
        lines += [f"  {x.score:6.3f} {x.identity} ({x.probability:.0%})" for x in found.matches]
    content = {"faces": list(map(output.as_json, report.results)), **left_out_json(report)}
    try:
        if sheet:
            output.write_sheet(sheet, report, Gallery(gallery))
    finally:
        show(as_json, content | {"not_reached": list(report.pending)}, lines, report, [csv, sheet])
    end(report)


@app.command()
def embed(
    pictures: Pictures,
    out: Annotated[
        Path,
        typer.Option(metavar="FILE.npz", help="Holds features, paths, pages, boxes, modalities and flaws."),
    ],
    model: Model = None,
    all_faces: Annotated[
        bool, typer.Option("--all-faces", help="Every face, not only the main one.")
    ] = False,
    modality: Modality = None,
    box: GivenBox = None,
    page: Page = None,
    cropped: Cropped = False,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Write the features of each picture's main face."""
    from fdrd.cli.keeping import Keeper, end
    from fdrd.core.outputs import claim
    from fdrd.inference.output import ARRAYS, write_arrays

    def write(path: Path, report: Report[Embedding]) -> None:
        if report.results:
            write_arrays(path, report.results)

    claim([(out, ARRAYS)], pictures)
    recognizer, keeper = _open(model, demo), Keeper(out, write)
    report = keeper.run(
        lambda: recognizer.embed(
            pictures,
            modality=modality,
            box=_box(box),
            page=page,
            cropped=cropped,
            all_faces=all_faces,
            watch=keeper,
        )
    )
    count = len(report.results)
    content = {"faces": count, **left_out_json(report), "not_reached": list(report.pending)}
    line = f"wrote {count} faces to {out}" if count else "no faces, so nothing was written"
    show(as_json, content, [line], report, [out])
    end(report)


@app.command()
def export(
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the graph.")],
    model: Model = None,
    demo: Demo = False,
    as_json: Json = False,
) -> None:
    """Write the recogniser as one ONNX graph with a dynamic batch."""
    recognizer = _open(model, demo)
    recognizer.export(onnx)
    card = recognizer.card.model_dump(include={"input", "modalities", "alignment", "other_crops"})
    finish(
        as_json,
        {"onnx": str(onnx), **card},
        [f"wrote {onnx}", *(f"  {k}: {v}" for k, v in card["input"].items())],
        outputs=[onnx],
    )


@app.command()
def people(gallery: GalleryFile, as_json: Json = False) -> None:
    """List a gallery's people, with their numbers of pictures."""
    from fdrd.inference.gallery import Gallery

    counts = Gallery(gallery).people()
    finish(as_json, counts, [f"{count:5} {name}" for name, count in counts.items()])


@app.command()
def remove(names: list[str], gallery: GalleryFile, as_json: Json = False) -> None:
    """Erase people from a gallery, for good."""
    from fdrd.core.progress import say
    from fdrd.inference.gallery import Gallery

    if still_named := Gallery(gallery).remove(*names):
        say(
            f"warning: the name is still in the paths of scans ({still_named}). Rename them, and index again."
        )
    finish(as_json, {"removed": names}, [f"removed {name}" for name in names])


def _open(model: str | None, demo: bool) -> Recognizer:
    from fdrd.inference.recognizer import Recognizer

    return Recognizer(model, demo=demo)


def _box(text: str | None) -> Box | None:
    from fdrd.inference.inputs import parsed_box

    return None if text is None else parsed_box(text)
