"""The web server, and what all its pages share: keys in links, limits, and whom to trust."""

import errno
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

import msgspec
from flask import Blueprint, Flask, Response, abort, current_app, g, render_template, request
from markupsafe import Markup
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from logo_embed.errors import LogoEmbedError, UsageError
from logo_embed.process import more_open_files, quick_switching
from logo_embed.study.names import as_cell
from logo_embed.study.received import Person, Role
from logo_embed.web.desk import Desk

LARGEST_REQUEST = 3_000_000  # Bytes.
# No limit goes by address: a classroom has only one, and so has everyone behind a proxy.
NEWCOMERS = "2000 per 10 minutes"
UPLOADS = "120 per minute"  # For each person.
REQUESTS = "2400 per minute"  # For each person.
_CONNECTIONS = 500  # Windows can watch no more. Each page needs one.
_PAGES = Path(__file__).with_name("pages")


_log = logging.getLogger(__name__)


class _Arrival(msgspec.Struct):
    nonce: Annotated[str, msgspec.Meta(min_length=16, max_length=64)]
    identifier: Annotated[str, msgspec.Meta(max_length=200)] = ""


def make_app(pages: dict[str, Blueprint]) -> Flask:
    """Serve each page under its path, and nothing anywhere else."""
    app = Flask(__name__, static_folder=None, template_folder=_PAGES)
    app.extensions["limiter"] = cache(_make_limiter)
    app.jinja_env.globals["source"] = _read_source
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.before_request(_refuse_other_sites)
    app.after_request(_protect)
    app.register_error_handler(HTTPException, _explain_refusal)
    app.register_error_handler(LogoEmbedError, _explain_failure)
    for path, page in pages.items():
        app.register_blueprint(page, url_prefix=path)
    return app


def make_public_page(desk: Desk, role: Role) -> Blueprint:
    """What both pages for the public have: a way in, and a code to scan."""
    page = Blueprint(role, __name__)

    @page.context_processor
    def name_edition() -> dict[str, str]:
        return {"edition": desk.edition}

    @page.after_request
    def state_edition(response: Response) -> Response:
        response.headers["X-Edition"] = desk.edition
        return response

    @page.post("/begin")
    def begin() -> dict[str, str]:
        arrival = read_body(_Arrival)
        limit(NEWCOMERS, "everyone")
        return {"token": desk.admit(role, as_cell(arrival.identifier), arrival.nonce)}

    @page.get("/code")
    def code() -> str:
        import segno

        link = request.base_url.removesuffix("code")
        picture = segno.make(link).svg_data_uri(omitsize=True)
        return render_template("code.html", settings=desk.settings, link=link, picture=picture)

    return page


def find_identifier(desk: Desk) -> str:
    """The one in this request's link. A placeholder that a site left unfilled is nobody's."""
    names = desk.settings.identifier
    given = {name.lower(): value.strip() for name, value in request.args.items()}
    found = (given.get(name.lower(), "") for name in ([names] if isinstance(names, str) else names))
    return next((each for each in found if each and not set(each) & set("{}[]<>%$")), "")


def find_person(desk: Desk) -> Person:
    """Whoever sent this request."""
    if not (person := desk.recognise(request.headers.get("X-Token", ""))):
        abort(401, "This study no longer knows you. Please begin again.")
    limit(REQUESTS, person.name)
    return person


def read_body[Body](kind: type[Body]) -> Body:
    if not request.is_json:
        abort(415, "Send JSON.")
    try:
        return msgspec.json.decode(request.get_data(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, f"The request cannot be used: {error}.")


def limit(rate: str, who: str) -> None:
    if not current_app.extensions["limiter"](rate)(who):
        abort(429, "Too much has come at once.")


def _make_limiter(rate: str) -> Callable[[str], bool]:
    import limits  # Late, since it would be a sixth of the time to start.

    counter = limits.strategies.FixedWindowRateLimiter(limits.storage.MemoryStorage())
    return partial(counter.hit, limits.parse(rate))


@cache
def _read_source(name: str) -> Markup:
    return Markup((_PAGES / name).read_text("utf-8"))


def _refuse_other_sites() -> None:
    """The participants' link is public, so its key alone does not show that a request is ours."""
    g.nonce = secrets.token_urlsafe(16)
    if request.method == "POST":
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        # Browsers say the first only over HTTPS and on loopback.
        if site != "same-origin" if site else origin and urlsplit(origin).netloc != request.host:
            abort(403, "Another site cannot post to this study.")


def _protect(response: Response) -> Response:
    nonce = f"'nonce-{g.get('nonce', '')}'"
    response.headers.update(
        {
            "Content-Security-Policy": f"default-src 'none'; script-src {nonce}; "
            f"style-src {nonce}; img-src 'self' data:; connect-src 'self'; form-action 'self'; "
            "base-uri 'none'; frame-ancestors 'none'",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            "X-Robots-Tag": "noindex",
            "Cache-Control": "no-store",
        }
    )
    return response


def _explain_refusal(error: HTTPException) -> tuple[Any, int]:
    if request.url_rule is None:
        return render_template("lost.html"), error.code or 404
    return {"error": error.description}, error.code or 500


def _explain_failure(error: LogoEmbedError) -> tuple[dict[str, str], int]:
    """The researcher gets the cause, which names files. The page keeps its work, and retries."""
    if current_app.extensions.get("failure") != str(error):
        current_app.extensions["failure"] = str(error)
        _log.error(str(error))
    return {"error": "The study cannot save just now. Its disk may be full."}, 507


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port < 2**16:
        raise UsageError(f"--port: {port} is not from 0 to 65535.")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address[:2], family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
            raise LogoEmbedError(
                f"Port {port} is in use, or is not allowed. Give another with --port."
            ) from error
        raise UsageError(
            f"--host: {host!r} is not an address of this computer. For all of them, give 0.0.0.0."
        ) from error


def list_origins(listener: socket.socket) -> list[str]:
    """Where it can be reached. On every address, only those that other computers can use."""
    host, port = listener.getsockname()[:2]
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        import ifaddr

        found = (each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips)
        hosts = [
            ip for ip in found if isinstance(ip, str) and not ip.startswith(("127.", "169.254."))
        ]
        hosts.sort(key=lambda ip: not ip.startswith(("192.168.", "10.")))
        hosts = (hosts or ["127.0.0.1"]) if host == "0.0.0.0" else ["::1"]
    return [f"http://{f'[{each}]' if ':' in each else each}:{port}" for each in hosts]


@contextmanager
def serving(app: Flask, listener: socket.socket) -> Iterator[None]:
    """Answer requests, in other threads, for as long as the block lasts."""
    channels: dict[int, Any] = {}
    # Its warnings are of a busy moment or a dropped connection, and may name an address.
    logging.getLogger("waitress").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        ident="",
        threads=8,
        connection_limit=_CONNECTIONS + 2,  # It counts its listener and its trigger too.
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=5,
        max_request_body_size=LARGEST_REQUEST,
        # Nothing goes through a temporary file, so that a full disk can still be reported.
        inbuf_overflow=LARGEST_REQUEST,
        outbuf_overflow=2**28,
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers={"x-forwarded-proto"},
    )
    thread = threading.Thread(target=server.run, daemon=True)
    with ExitStack() as stack:
        stack.enter_context(quick_switching)
        stack.enter_context(more_open_files)
        thread.start()
        stack.callback(thread.join)
        stack.callback(server.trigger.pull_trigger, lambda: wasyncore.close_all(channels))
        stack.callback(server.task_dispatcher.shutdown)
        yield
