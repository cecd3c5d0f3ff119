"""The application, and the server that runs it."""

import gc
import os
import secrets
import socket
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.staticfiles import StaticFiles
from threadpoolctl import threadpool_limits

from fdrd.collection.background import Background
from fdrd.collection.collection import Collection
from fdrd.collection.views import NotFound
from fdrd.core.errors import UserError
from fdrd.core.names import text_of
from fdrd.web import api, api_export, api_pictures, screens
from fdrd.web.guard import Access, Guard, is_loopback
from fdrd.web.templating import compile_templates, render

ABOUT = "A match is a lead, and not evidence. An error is `{detail}`, with a status of 400 or more."
SHORTEST_TOKEN = 16


def application(collection: Collection, background: Background, access: Access) -> Guard:
    app = FastAPI(title="fdrd", version=version("fdrd"), description=ABOUT, docs_url=None, redoc_url=None)
    app.state.collection, app.state.background = collection, background
    for routes in (api, api_pictures, api_export, screens):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (UserError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    compile_templates()
    return Guard(app, access)


def _explain(request: Request, error: Exception) -> Response:
    status, detail = 404 if isinstance(error, NotFound) else 400, str(error)
    if isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, detail = 422, "; ".join(f"{x['loc'][-1]}: {x['msg']}" for x in error.errors()[:5])
    elif isinstance(error, OSError):
        status = 500
    if request.url.path.startswith("/api/") or request.method != "GET":
        return JSONResponse({"detail": text_of(detail)}, status)
    return render(request, "error", status, detail=detail)


def serve(
    collection: Collection, host: str = "127.0.0.1", port: int = 8765, ready: Callable[[str], object] = print
) -> None:
    """Until it is interrupted. `ready` is called with the address to open. Port 0 is any free one."""
    access = Access(host, _token(host))
    with _listening(host, port) as listener, threadpool_limits(1):
        collection.warm()
        with Background(collection) as background:
            config = uvicorn.Config(
                application(collection, background, access),
                log_level="warning",
                lifespan="off",
                ws="none",
                proxy_headers=False,
                timeout_graceful_shutdown=3,
            )
            gc.freeze()  # or a request would now and then wait for a search of all that is imported
            ready(_address(access, listener.getsockname()[1]))
            uvicorn.Server(config).run([listener])


def _token(host: str) -> str | None:
    if (token := os.environ.get("FDRD_TOKEN")) and not (
        len(token) >= SHORTEST_TOKEN and token.isalnum() and token.isascii()
    ):
        raise UserError(f"FDRD_TOKEN must be {SHORTEST_TOKEN} or more letters and digits.")
    return token or (None if is_loopback(host) else secrets.token_hex(16))


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        reason = (error.strerror or str(error)).partition(" (")[0]
        raise UserError(
            f"cannot listen on {host}, port {port} ({reason}). Name another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's end waits 40 ms
    return listener


def _address(access: Access, port: int) -> str:
    host = socket.gethostname() if access.host in ("", "0.0.0.0", "::") else access.host
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    return f"{address}?token={access.token}" if access.token else address
