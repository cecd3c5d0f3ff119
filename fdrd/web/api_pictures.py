"""Routes that take a picture and keep nothing of it."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile

from fdrd.alignment.faces import Box
from fdrd.collection.views import Sought
from fdrd.inference.inputs import parsed_box
from fdrd.inference.output import as_json
from fdrd.inference.results import Verification
from fdrd.web.given import LARGEST, Own

router = APIRouter(prefix="/api", tags=["pictures"])

Page = Annotated[int | None, Form(ge=1, le=LARGEST, description="One page of a PDF, TIFF or HEIC file.")]
GivenBox = Annotated[str | None, Form(description="The face's left,top,right,bottom, in pixels.")]
Cropped = Annotated[bool, Form(description="The whole picture is a face.")]
Far = Annotated[float, Form(description="The accepted rate of false matches.")]
Modality = Annotated[str | None, Form(description="By default the model tells.")]


@router.post("/search")
def search(collection: Own, file: UploadFile, page: Page = 1, cropped: Cropped = False) -> list[Sought]:
    """For each face: who it may be, and the collection's faces that are most like it."""
    return collection.search(file.file.read(), page=page or 1, cropped=cropped)


@router.post("/verify")
def verify(
    collection: Own,
    a: UploadFile,
    b: UploadFile,
    far: Far = 0.01,
    box_a: GivenBox = None,
    box_b: GivenBox = None,
    page_a: Page = None,
    page_b: Page = None,
    cropped: Cropped = False,
) -> Verification:
    """Whether the main faces of two pictures are one person, as `fdrd verify` tells."""
    boxes, pages = (_box(box_a), _box(box_b)), (page_a, page_b)
    return collection.recognizer().verify(
        a.file.read(), b.file.read(), boxes=boxes, pages=pages, far=far, cropped=cropped
    )


@router.post("/identify")
def identify(
    collection: Own,
    file: UploadFile,
    top: Annotated[int, Form()] = 5,
    far: Far = 0.01,
    modality: Modality = None,
    box: GivenBox = None,
    page: Page = None,
    cropped: Cropped = False,
) -> dict[str, Any]:
    """`faces`, each as `fdrd identify --json` gives it, and the pages that were `failures`."""
    report = collection.recognizer().identify(
        file.file.read(),
        collection.store.path,
        top=top,
        far=far,
        modality=modality,
        box=_box(box),
        page=page,
        cropped=cropped,
    )
    report.require_a_result()
    faces = [as_json(found) | {"picture": file.filename} for found in report.results]
    return {"faces": faces, "failures": report.failures}


@router.post("/embed")
def embed(
    collection: Own,
    file: UploadFile,
    all_faces: Annotated[bool, Form()] = False,
    modality: Modality = None,
    box: GivenBox = None,
    page: Page = None,
    cropped: Cropped = False,
) -> dict[str, Any]:
    """`faces`, each with its `box`, `page`, `modality`, `flaw` and unit `features`, and `failures`."""
    report = collection.recognizer().embed(
        file.file.read(), all_faces=all_faces, modality=modality, box=_box(box), page=page, cropped=cropped
    )
    report.require_a_result()
    about = ("box", "page", "modality", "flaw")
    faces = [
        {key: getattr(face, key) for key in about} | {"features": face.features.tolist()}
        for face in report.results
    ]
    return {"faces": faces, "failures": report.failures}


def _box(text: str | None) -> Box | None:
    return None if text is None else parsed_box(text)
