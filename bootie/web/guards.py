"""Keeping other sites out. Any page in the user's browser can send requests to this port."""

import re

from flask import Response, abort, request

_LOCAL = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse_strangers() -> None:
    # A hostile site can point its own name at this machine, but cannot choose the Host header.
    host = request.headers.get("Host", "")
    if not _LOCAL.fullmatch(host):
        abort(Response("This page answers only to 127.0.0.1 and localhost.", 403))
    if request.method in ("GET", "HEAD"):
        return
    # Browsers say where a form came from. A request with neither header is from no browser.
    own = f"http://{host}"
    site = request.headers.get("Sec-Fetch-Site", "same-origin")
    if request.headers.get("Origin", own) != own or site != "same-origin":
        abort(Response("Only this page may change the project.", 403))


def add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        # Going back must not show a question that has since been answered.
        response.cache_control.no_store = True
    return response
