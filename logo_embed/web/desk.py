"""A study while a page is served: its settings, its people, and the upkeep of its tables."""

import hmac
import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from logo_embed.errors import LogoEmbedError, StudyError
from logo_embed.files import locked, require_writable, writing_to
from logo_embed.pictures.decoding import read_picture
from logo_embed.provenance import stamp_file
from logo_embed.study.folders import Layout, find_entry, list_folder, read_layout, walk
from logo_embed.study.names import name_key
from logo_embed.study.problems import stop_on
from logo_embed.study.reading import Reading, inspect_study
from logo_embed.study.received import Inbox, Person, Role, find_pseudonym
from logo_embed.study.records import Study
from logo_embed.web.filing import file_received
from logo_embed.web.private import Vault, sign
from logo_embed.web.settings import open_settings

_SHORTEST_PAUSE = 0.5  # Seconds between looks at the study.
_REST = 8  # Times as long as the upkeep took, so that a large study leaves the server free.
_LOGOS_AT_ONCE = 4

_log = logging.getLogger(__name__)


class Desk:
    """`command` is "collect" or "rate". One of each can serve a study at a time."""

    def __init__(self, root: Path, command: str, reading: Reading, stack: ExitStack) -> None:
        self.root, self.command, self.reading = root, command, reading
        self.layout = _find_logos(root)
        self.brands = sorted(set(self.layout.references.values()))
        require_writable(root)
        self.settings = open_settings(root, self.brands)
        self.vault = stack.enter_context(closing(Vault(root)))
        try:
            stack.enter_context(locked(self.vault.folder / f".{command}.lock"))
        except TimeoutError:
            raise StudyError(
                f"{root}: `{command}` is already serving this study. Use its links, or stop it."
            ) from None
        self.inbox = stack.enter_context(closing(Inbox(root)))
        self.secret = self.vault.find_key(f"{command}-secret")
        self.edition = sign(self.secret, repr(self.settings))  # A page with another one reloads.
        self.waiting: str | None = None  # Why a table is not up to date.
        self._filed = False
        self._swept: set[str] = set()
        self.on_change: Callable[[], None] = lambda: None
        self._read: tuple[object, tuple[Study, list[str]]] | None = None
        self._reading, self._updating = threading.Lock(), threading.Lock()

    def list_logos(self, brand: str) -> list[str]:
        return sorted(file for file, owner in self.layout.references.items() if owner == brand)

    def admit(self, role: Role, identifier: str, nonce: str) -> str:
        """A token for someone new, or for whoever came before with this identifier."""
        self.inbox.admit(name := self.vault.name(role, identifier, nonce), role, time.time())
        return f"{name}.{sign(self.secret, name)}"

    def recognise(self, token: str) -> Person | None:
        name, _, signature = token.partition(".")
        if not hmac.compare_digest(signature.encode(), sign(self.secret, name).encode()):
            return None
        return next(iter(self.inbox.list_people(name)), None)

    def read(self) -> tuple[Study, list[str]]:
        """The study as it is now, and its problems."""
        with self._reading:
            stamp = self._stamp()
            if not self._read or self._read[0] != stamp:
                self._read = stamp, inspect_study(self.root, **self.reading)
            return self._read[1]

    def erase(self, name: str) -> None:
        """Whatever a crash leaves of this, the next upkeep finishes."""
        self.inbox.erase(name)
        self.update()

    def update(self) -> None:
        """Delete what was erased, and bring the tables up to date, or else note why not."""
        with self._updating:
            reasons = []
            for step in (self._finish_erasing, self.vault.export, self._file, self.on_change):
                try:
                    step()
                except (LogoEmbedError, OSError) as error:
                    reasons.append(str(error))
            if (reason := " ".join(reasons) or None) and reason != self.waiting:
                _log.warning(f"{reason} Nothing that the pages receive is lost meanwhile.")
            self.waiting = reason

    @contextmanager
    def keeping_up(self) -> Iterator[None]:
        """Update whenever the study changes during the block, and once more at its end."""
        stop = threading.Event()

        def keep_up() -> None:
            seen, pause = None, _SHORTEST_PAUSE
            while not stop.wait(pause):
                start = time.monotonic()
                if (stamp := self._stamp()) != seen or self.waiting or not self._filed:
                    seen = stamp
                    self.update()
                pause = max(_SHORTEST_PAUSE, _REST * (time.monotonic() - start))
            self.update()

        thread = threading.Thread(target=keep_up, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _file(self) -> None:
        self._filed = file_received(self.root)

    def _finish_erasing(self) -> None:
        if not (due := self.inbox.list_erased() - self._swept):
            return
        self.vault.forget(due)
        files = list(read_layout(self.root, []).drawings)
        if copies := find_entry(self.root, "copies"):
            files += [f"{copies.name}/{file}" for file in walk(copies)]
        for path in (self.root / file for file in files if find_pseudonym(file) in due):
            with writing_to(path):
                path.unlink(missing_ok=True)
        self._swept |= due

    def _stamp(self) -> list[object]:
        """It changes with a table, a brand's folder, or what the pages have received."""
        try:
            folders = {self.root, find_entry(self.root, "drawings") or self.root}
            paths = [Path(each) for folder in sorted(folders) for each in list_folder(folder)]
        except StudyError:
            paths = []
        return [(path, stamp_file(path)) for path in (self.inbox.path, *paths)]


def _find_logos(root: Path) -> Layout:
    """Raises StudyError unless they are there and can be read, before anyone has given time."""
    layout = read_layout(root, [])
    if not layout.references:
        raise StudyError(
            f"{root}: the study has no logos. Put each in {root / 'references'}, as <brand>.png."
        )
    clashes = {"copies", "private"} & {*map(name_key, layout.references.values())}
    if clashes and layout.drawings and not find_entry(root, "drawings"):
        raise StudyError(
            f"{root}: the pages need the folder {min(clashes)}/, which is a brand's. "
            f"Move every brand's folder into {root / 'drawings'}."
        )
    # With threads, since each SVG waits for a process of its own.
    with ThreadPoolExecutor(_LOGOS_AT_ONCE) as pool:
        faults = pool.map(_find_fault, (root / file for file in layout.references))
        stop_on([fault for fault in faults if fault])
    return layout


def _find_fault(logo: Path) -> str | None:
    try:
        read_picture(logo)
    except StudyError as error:
        return str(error)
    return None
