"""What a request must be, before any route sees it."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD, LARGEST_JSON = 200_000_000, 1_000_000  # bytes of a request
COOKIE = "fdrd_token"
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # an erased person must not linger in the browser
}


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@dataclass(frozen=True)
class Access:
    host: str  # that the server listens on
    token: str | None

    def is_ours(self, host: str) -> bool:
        """Another site can point its own name at this machine, but cannot lend us an address."""
        if is_loopback(host) or is_loopback(self.host):
            return is_loopback(host)
        own = socket.gethostname().lower()
        return bool(_address(host)) or host in (self.host.lower(), own, f"{own}.local")

    def admits(self, token: str | None) -> bool:
        return not self.token or secrets.compare_digest((token or "").encode(), self.token.encode())


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope)
        answer = self._foreign(request) or self._without_token(request) or _too_large(request)
        await (answer or self._app)(scope, receive, with_headers)

    def _foreign(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not self._access.is_ours(name):
            return _refusal(403, "this server is not known by that name. Use the address that it printed.")
        if origin not in (None, f"http://{host}", f"https://{host}"):
            return _refusal(403, "another site may not use this server.")
        return None

    def _without_token(self, request: Request) -> Response | None:
        access, token = self._access, request.query_params.get("token")
        if access.token and token and access.admits(token):  # out of the address bar, and into a cookie
            answer = RedirectResponse("/", 303)
            answer.set_cookie(COOKIE, token, httponly=True, samesite="lax")
            return answer
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if access.admits(bearer) or access.admits(request.cookies.get(COOKIE)):
            return None
        return _refusal(401, "this server needs its token. Open the address that it printed.")


def _too_large(request: Request) -> Response | None:
    """From the headers, before any of the body is read."""
    if "transfer-encoding" in request.headers:
        return _refusal(411, "a request must give its Content-Length.")
    is_upload = request.headers.get("content-type", "").startswith("multipart/form-data")
    largest = LARGEST_UPLOAD if is_upload else LARGEST_JSON
    if int(request.headers.get("content-length", 0)) > largest:
        remedy = " Put a larger file into the folder itself." if is_upload else ""
        return _refusal(413, f"this request may have {largest // 10**6} MB at most.{remedy}")
    return None


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
