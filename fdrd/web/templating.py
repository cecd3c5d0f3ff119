"""From a template to a page."""

from pathlib import PurePath
from typing import Any

import jinja2
from fastapi import Request
from starlette.responses import HTMLResponse

from fdrd.collection.people import ENOUGH_PORTRAITS
from fdrd.inference.results import LIKELY
from fdrd.web.guard import LARGEST_UPLOAD

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("fdrd.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals |= {
    "ENOUGH_PORTRAITS": ENOUGH_PORTRAITS,
    "LIKELY": LIKELY,
    "LARGEST_UPLOAD": LARGEST_UPLOAD,
}
_TEMPLATES.filters |= {
    "percent": lambda share: "<1%" if share < 0.005 else f"{min(share, 0.99):.0%}",  # nothing is certain
    "number": "{:,}".format,
    "counted": lambda count, one, many=None: f"{count:,} {one if count == 1 else many or f'{one}s'}",
    "file_name": lambda path: PurePath(path).name if path else "no file",
    "sentence": lambda text: text[:1].upper() + text[1:],
}


def compile_templates() -> None:
    """Or each screen's first visitor would wait for it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    collection = request.app.state.collection
    shared = {
        "url": request.url,
        "folders": collection.store.folders,
        "gallery": collection.store.path.resolve(),
        "activity": request.app.state.background.activity(),
        "counts": collection.counts() if status == 200 else None,  # the error may be the gallery's
    }
    page = _TEMPLATES.get_template(f"{template}.html").render(shared | context)
    return HTMLResponse(page.encode(errors="backslashreplace"), status)  # a path need not be Unicode
