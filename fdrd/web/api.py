"""The collection as JSON. Each route is one call of `Collection`."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from fdrd.collection import views
from fdrd.collection.background import Activity
from fdrd.collection.faces import Which
from fdrd.collection.verdicts import Verdict
from fdrd.collection.views import Part
from fdrd.core.errors import UserError
from fdrd.core.names import name_key, text_of
from fdrd.inference.people import person_in
from fdrd.web.given import Id, Limit, Offset, Own, PathId, QueryId, Work

router = APIRouter(prefix="/api")


class Jpeg(Response):
    media_type = "image/jpeg"


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Someone(Body):
    person: Id | None = Field(None, description="Their id.")
    name: str | None = Field(None, description="Their name, in place of the id.")

    def who(self) -> views.Who | None:
        if self.person and self.name is not None:
            raise UserError("give the person or the name, not both.")
        return self.person or self.name


class Judgement(Someone):
    verdict: Verdict
    faces: list[Id]


class Undoing(Body):
    action: Id | None = Field(None, description="By default the latest.")


class Drawing(Body):
    left: float
    top: float
    right: float
    bottom: float


class Name(Body):
    name: str


class Authority(Body):
    authority: str | None


class Update(Body):
    retry: bool = Field(False, description="Read skipped files again.")


class Model(Body):
    model: Literal["fast", "best"]


@dataclass(frozen=True)
class Status:
    counts: views.Counts
    activity: Activity


@router.get("/status", tags=["files"])
def status(collection: Own, work: Work) -> Status:
    """How many faces are still to review, and what is being done in the background."""
    activity = work.activity()
    return Status(collection.counts(), activity)


@router.post("/update", tags=["files"])
def update(work: Work, asked: Update) -> Activity:
    """Start a pass over the folders. It has ended when `progress` is null in the status."""
    work.update(asked.retry)
    return work.activity()


@router.post("/files", tags=["files"])
def add_file(
    collection: Own,
    work: Work,
    file: UploadFile,
    portrait_of: Annotated[str | None, Form(description="The person's name, if it is a portrait.")] = None,
    portrait_path: Annotated[str | None, Form(description="Or its path, such as Ada/1.jpg.")] = None,
) -> dict[str, str]:
    """Copy a scan, or someone's portrait, into the folders, and start a pass."""
    name = person_in(PurePosixPath(portrait_path)) if portrait_path else portrait_of
    path = collection.files.add(file.file, file.filename or "upload", name)
    work.update()
    return {"file": text_of(path)}


@router.get("/files/skipped", tags=["files"])
def skipped(collection: Own, offset: Offset = 0, limit: Limit = 100) -> Part[views.Skipped]:
    """Files that could not be used, each with the cause."""
    return collection.files.skipped(offset, limit)


@router.get("/pages", tags=["files"])
def pages(
    collection: Own, faceless: bool = False, offset: Offset = 0, limit: Limit = 100
) -> Part[views.Page]:
    """The scans' pages, the latest first."""
    return collection.files.pages(faceless=faceless, offset=offset, limit=limit)


@router.get("/pages/{page}/picture", tags=["files"], response_class=Jpeg)
def page_picture(collection: Own, page: PathId, full: bool = False) -> Jpeg:
    """A preview, or the full page from its original."""
    return Jpeg(collection.files.picture(page, full))


@router.get("/pages/{page}/faces", tags=["faces"])
def page_faces(collection: Own, page: PathId) -> list[views.Face]:
    """Every face on one page."""
    return collection.faces.on_page(collection.files.page(page).id)


@router.post("/pages/{page}/faces", tags=["faces"])
def draw(collection: Own, page: PathId, box: Drawing) -> views.Action:
    """Add a face that the detector missed. The box is in the page's pixels."""
    return collection.faces.draw(page, (box.left, box.top, box.right, box.bottom))


@router.get("/faces", tags=["faces"])
def faces(
    collection: Own, which: Which = "open", person: QueryId = None, offset: Offset = 0, limit: Limit = 100
) -> Part[views.Face]:
    """Unnamed faces come the surest first."""
    return collection.faces.find(which, person, offset, limit)


@router.get("/faces/{face}", tags=["faces"])
def review(collection: Own, face: PathId) -> views.Review:
    """One face, with its candidates and the names that were rejected for it."""
    return collection.faces.review(face)


@router.get("/faces/{face}/thumbnail", tags=["faces"], response_class=Jpeg)
def thumbnail(collection: Own, face: PathId) -> Jpeg:
    """The face alone."""
    return Jpeg(collection.faces.thumbnail(face))


@router.post("/verdicts", tags=["faces"])
def give_verdict(collection: Own, given: Judgement) -> views.Action:
    """It is on disk when this answers. `confirm`, `reject` and `allow` need a person or a name."""
    return collection.verdicts.give(given.verdict, given.faces, given.who())


@router.post("/undo", tags=["faces"])
def undo(collection: Own, asked: Undoing) -> views.Action:
    """Take a verdict back."""
    return collection.verdicts.undo(asked.action)


@router.get("/strangers", tags=["faces"])
def strangers(collection: Own, offset: Offset = 0, limit: Limit = 20) -> Part[views.Group]:
    """Groups of unnamed faces, the largest first. Confirming a group's faces names it."""
    return collection.strangers.groups(offset, limit)


@router.get("/people", tags=["people"])
def people(
    collection: Own, q: str = "", needing_portraits: bool = False, offset: Offset = 0, limit: Limit = 100
) -> Part[views.Person]:
    """Those whose name or authority ID has every word of `q`."""
    return collection.people.find(q, needing_portraits=needing_portraits, offset=offset, limit=limit)


@router.get("/people/{person}", tags=["people"])
def person(collection: Own, person: PathId) -> views.Person:
    """One person."""
    return collection.people.get(person)


@router.put("/people/{person}/name", tags=["people"])
def rename(collection: Own, person: PathId, given: Name) -> views.Person:
    """Rename them."""
    return collection.people.rename(person, given.name)


@router.put("/people/{person}/authority", tags=["people"])
def link(collection: Own, person: PathId, given: Authority) -> views.Person:
    """Give them an ID such as Wikidata's Q7259, or a URL."""
    return collection.people.link(person, given.authority)


@router.post("/people/{person}/merge", tags=["people"])
def merge(collection: Own, person: PathId, into: Someone) -> views.Person:
    """Merge them into another, who keeps their name. This cannot be undone."""
    return collection.people.merge(person, into.who() or "")


@router.post("/people/{person}/erase", tags=["people"])
def erase(collection: Own, person: PathId, given: Name) -> dict[str, int]:
    """Erase them for good. The body must repeat their name."""
    if name_key(given.name) != name_key(collection.people.get(person).name):
        raise UserError("that is not this person's name, so nobody was erased.")
    return {"paths_with_the_name": collection.people.erase(person)}


@router.get("/model", tags=["model"])
def model(collection: Own) -> views.ModelState:
    """The gallery's model, and how a change of it stands."""
    return collection.models.state()


@router.put("/model", tags=["model"])
def change_model(collection: Own, work: Work, given: Model) -> views.ModelState:
    """Start changing to a ready model. Every name, box and verdict is kept."""
    collection.models.begin(given.model)
    work.update()
    return collection.models.state()


@router.post("/model/switch", tags=["model"])
def switch_model(collection: Own) -> views.ModelState:
    """End a change that waits for some people's originals. They are not sought until those are given."""
    collection.models.switch()
    return collection.models.state()
