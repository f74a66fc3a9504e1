"""A page that is being served, with the private one beside it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Self

from logo_embed.process import keeping_garbage
from logo_embed.study.reading import Reading

if TYPE_CHECKING:
    from flask import Blueprint

    from logo_embed.web.desk import Desk


@dataclass(frozen=True, kw_only=True)
class Site:
    """It answers in the background until it is closed, as it is at the end of a `with` block."""

    link: str  # To hand out.
    private_link: str
    other_links: tuple[str, ...]  # The first again, by this computer's other addresses.
    summary: str  # What people will be asked.
    _stack: ExitStack = field(repr=False)

    def wait(self) -> None:
        """Serve until Ctrl-C, and then close."""
        with self:
            try:
                while True:
                    time.sleep(3600)
            except KeyboardInterrupt:
                pass

    def close(self) -> None:
        """Stop, and bring the tables up to date."""
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_site(
    root: Path,
    command: str,
    prepare: Callable[[Desk], tuple[Blueprint, str]],
    address: tuple[str, int],
    reading: Reading,
) -> Site:
    """`prepare` gives the public page and its summary, or raises if the study is not ready."""
    # Imported late: only two commands need a web framework.
    from logo_embed.web.desk import Desk
    from logo_embed.web.overview import make_overview
    from logo_embed.web.server import list_origins, listen, make_app, serving

    with ExitStack() as stack:
        with keeping_garbage:
            desk = Desk(root, command, reading, stack)
            page, summary = prepare(desk)
        listener = stack.enter_context(listen(*address))
        public = f"/{command}/{desk.vault.find_key(f'{command}-link')}"
        private = f"/{command}/private/{desk.vault.find_key(f'{command}-private-link')}"
        origin, *others = list_origins(listener)
        stack.enter_context(desk.keeping_up())
        app = make_app({public: page, private: make_overview(desk, f"{public}/")})
        stack.enter_context(serving(app, listener))
        return Site(
            link=f"{origin}{public}/",
            private_link=f"{origin}{private}/",
            other_links=tuple(f"{each}{public}/" for each in others),
            summary=summary,
            _stack=stack.pop_all(),
        )
