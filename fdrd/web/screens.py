"""The page's screens. They only read: the script sends every change to the API."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, UploadFile
from starlette.responses import HTMLResponse

from fdrd.alignment.images import BadPicture
from fdrd.collection.collection import Collection
from fdrd.collection.reading import without_remedy
from fdrd.inference.ready import READY, ready_id
from fdrd.web.given import Offset, Own, PathId, QueryId
from fdrd.web.templating import render

router = APIRouter(include_in_schema=False)

TILES, PAGES, GROUPS, GROUP_FACES = 48, 18, 8, 200  # on one screen


@router.get("/")
def review(request: Request, collection: Own, at: Offset = 0, face: QueryId = None) -> HTMLResponse:
    """The queue, from its `at`th face. After an undoing, `face` is shown in that place."""
    queue = collection.faces.find("open", offset=at, limit=1)
    if not queue.items and queue.total:
        queue = collection.faces.find("open", offset=(at := queue.total - 1), limit=1)
    if not (face or queue.items):
        return render(request, "start", skipped=collection.files.skipped(limit=1).total)
    return _face(request, collection, face or queue.items[0].id, at)


@router.get("/faces/{face}")
def face(request: Request, collection: Own, face: PathId) -> HTMLResponse:
    return _face(request, collection, face, None)


def _face(request: Request, collection: Collection, face: int, at: int | None) -> HTMLResponse:
    review = collection.faces.review(face)
    page = collection.files.page(review.face.page_id) if review.face.page_id else None
    others = collection.faces.on_page(page.id) if page else []
    return render(request, "review", review=review, face=review.face, page=page, others=others, at=at)


@router.get("/grid")
def grid(request: Request, collection: Own, at: Offset = 0) -> HTMLResponse:
    people = collection.people.most_suggested(at, 1)
    if not people.items and people.total:
        people = collection.people.most_suggested(at := people.total - 1, 1)
    if not people.items:
        return render(request, "grid", person=None)
    (person,) = people.items
    faces, find = collection.faces.find("suggested", person.id, limit=TILES), collection.faces.find
    known = find("portraits", person.id, limit=4).items + find("confirmed", person.id, limit=4).items
    return render(request, "grid", person=person, faces=faces, known=known[:4], at=at, people=people.total)


@router.get("/people")
def people(request: Request, collection: Own, few: bool = False, offset: Offset = 0) -> HTMLResponse:
    found = collection.people.find(needing_portraits=few, offset=offset, limit=TILES)
    lacking = found if few else collection.people.find(needing_portraits=True, limit=0)
    return render(request, "people", found=found, few=few, lacking=lacking.total, offset=offset, size=TILES)


@router.get("/people/{person}")
def person(
    request: Request, collection: Own, person: PathId, portraits: Offset = 0, confirmed: Offset = 0
) -> HTMLResponse:
    find = collection.faces.find
    return render(
        request,
        "person",
        person=collection.people.get(person),
        portraits=find("portraits", person, portraits, TILES),
        confirmed=find("confirmed", person, confirmed, TILES),
        suggested=find("suggested", person, 0, TILES),
        removed=find("removed", person, 0, TILES),
        offsets={"portraits": portraits, "confirmed": confirmed},
        size=TILES,
    )


@router.get("/strangers")
def strangers(request: Request, collection: Own, offset: Offset = 0) -> HTMLResponse:
    groups = collection.strangers.groups(offset, GROUPS, GROUP_FACES)
    return render(request, "strangers", groups=groups, offset=offset, size=GROUPS)


@router.get("/aside/{which}")
def aside(
    request: Request, collection: Own, which: Literal["unknown", "not-a-face"], offset: Offset = 0
) -> HTMLResponse:
    faces = collection.faces.find(which, offset=offset, limit=TILES)
    return render(request, "aside", which=which, faces=faces, offset=offset, size=TILES)


@router.get("/search")
def search(request: Request, collection: Own, q: str = "", offset: Offset = 0) -> HTMLResponse:
    found = collection.people.find(q, offset=offset, limit=TILES) if q.strip() else None
    return render(request, "search", q=q, found=found, sought=None, offset=offset, size=TILES)


@router.post("/search")
def search_by_picture(
    request: Request, collection: Own, file: UploadFile, cropped: Annotated[bool, Form()] = False
) -> HTMLResponse:
    try:
        sought = collection.search(file.file.read(), cropped=cropped)
    except BadPicture as problem:
        raise BadPicture(f"{without_remedy(problem)}.") from None
    return render(request, "search", q="", found=None, sought=sought)


@router.get("/files")
def files(
    request: Request, collection: Own, faceless: bool = False, offset: Offset = 0, skipped: Offset = 0
) -> HTMLResponse:
    return render(
        request,
        "files",
        pages=collection.files.pages(faceless=faceless, offset=offset, limit=PAGES),
        skipped=collection.files.skipped(skipped, PAGES),
        faceless=faceless,
        offsets={"offset": offset, "skipped": skipped},
        size=PAGES,
    )


@router.get("/pages/{page}")
def page(request: Request, collection: Own, page: PathId) -> HTMLResponse:
    return render(request, "page", page=collection.files.page(page), faces=collection.faces.on_page(page))


@router.get("/export")
def export(request: Request, collection: Own) -> HTMLResponse:
    return render(request, "export", state=collection.models.state(), ready={x: ready_id(x) for x in READY})


@router.get("/api")
def api(request: Request) -> HTMLResponse:
    """FastAPI's own page for this loads its script from the internet."""
    return render(request, "api", spec=request.app.openapi())
