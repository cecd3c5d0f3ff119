"""Routes that take a picture and keep nothing of it."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile

from fdrd.collection.views import Sought
from fdrd.inference.output import as_json
from fdrd.inference.results import Verification
from fdrd.web.given import Own

router = APIRouter(prefix="/api", tags=["pictures"])

Page = Annotated[int, Form(ge=1, description="Of a PDF, TIFF or HEIC file.")]
Cropped = Annotated[bool, Form(description="The whole picture is a face.")]
Far = Annotated[float, Form(description="The accepted rate of false matches.")]
Modality = Annotated[str | None, Form(description="By default the model tells.")]


@router.post("/search")
def search(collection: Own, file: UploadFile, page: Page = 1, cropped: Cropped = False) -> list[Sought]:
    """For each face: who it may be, and the collection's faces that are most like it."""
    return collection.search(file.file.read(), page=page, cropped=cropped)


@router.post("/verify")
def verify(
    collection: Own, a: UploadFile, b: UploadFile, far: Far = 0.01, cropped: Cropped = False
) -> Verification:
    """Whether the main faces of two pictures are one person, as `fdrd verify` tells."""
    return collection.recognizer().verify(a.file.read(), b.file.read(), far=far, cropped=cropped)


@router.post("/identify")
def identify(
    collection: Own,
    file: UploadFile,
    top: Annotated[int, Form()] = 5,
    far: Far = 0.01,
    modality: Modality = None,
    page: Page = 1,
    cropped: Cropped = False,
) -> dict[str, list[dict[str, Any]]]:
    """`faces`, each as `fdrd identify --json` gives it."""
    report = collection.recognizer().identify(
        file.file.read(),
        collection.store.path,
        top=top,
        far=far,
        modality=modality,
        page=page,
        cropped=cropped,
    )
    report.require_a_result()
    return {"faces": [as_json(found) | {"picture": file.filename} for found in report.results]}


@router.post("/embed")
def embed(
    collection: Own,
    file: UploadFile,
    all_faces: Annotated[bool, Form()] = False,
    modality: Modality = None,
    page: Page = 1,
    cropped: Cropped = False,
) -> dict[str, list[dict[str, Any]]]:
    """`faces`, each with its `box`, `page`, `modality`, `flaw` and unit `features`."""
    report = collection.recognizer().embed(
        file.file.read(), all_faces=all_faces, modality=modality, page=page, cropped=cropped
    )
    report.require_a_result()
    about = ("box", "page", "modality", "flaw")
    return {
        "faces": [
            {key: getattr(face, key) for key in about} | {"features": face.features.tolist()}
            for face in report.results
        ]
    }
