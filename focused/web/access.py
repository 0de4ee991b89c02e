"""Who may use the page: whoever has its token, from the page itself, under its own address."""

from hmac import compare_digest
from typing import Any

from flask import Flask, Response, request

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Addresses hold the token. With no-referrer, a browser would send forms with `Origin: null`.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
}


def protect(app: Flask, token: str) -> None:
    """Put the token into every address that the app writes, and refuse requests without it.

    A cookie would not do, since browsers send it to every other port of this machine too.
    """

    @app.url_defaults
    def add_token(endpoint: str, values: dict[str, Any]) -> None:
        values["token"] = token

    @app.before_request
    def check() -> Response | None:
        why = _why_refused(token)
        return Response(f"Refused: {why}\n", 403, mimetype="text/plain") if why else None

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


def _why_refused(token: str) -> str | None:
    headers, port = request.headers, request.environ["SERVER_PORT"]
    own = [f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")]
    host = headers.get("Host", "").lower()
    if host not in own:
        return f"this page answers only as {' or '.join(own)}."
    # Following a link to the page is the one thing that another site may do.
    is_foreign = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    is_link = request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
    if headers.get("Origin", f"http://{host}") != f"http://{host}" or (is_foreign and not is_link):
        return "the request comes from another site."
    if not compare_digest(request.args.get("token", "").encode(), token.encode()):
        return (
            "the address lacks the right token. Open the whole address that `scrapy serve` "
            "printed; it is new at each start."
        )
    return None
