"""The page on which people rate. It knows a drawing only by a code, which says nothing of it."""

import logging
import threading
from collections import Counter
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flask import Blueprint, abort, render_template
from msgspec import Struct, structs

from logo_embed.errors import StudyError
from logo_embed.study.names import count_of, name_key
from logo_embed.study.problems import stop_on
from logo_embed.study.received import Entry, Person
from logo_embed.study.updating import require_appendable
from logo_embed.web.dealing import HAND, Card, Deck
from logo_embed.web.desk import Desk
from logo_embed.web.pictures import as_url, show_file
from logo_embed.web.private import sign
from logo_embed.web.scale import Scale, choose_scale
from logo_embed.web.server import find_identifier, find_person, make_public_page, read_body

if TYPE_CHECKING:
    from logo_embed.web.questions import Option

_MOST_VERSIONS = 6  # Of a logo, beside a drawing.

_log = logging.getLogger(__name__)


class _Drawing(Struct):
    drawing: str


class _Verdict(_Drawing):
    rating: str
    scale: str
    choice: str = ""
    ticked: frozenset[str] = frozenset()


def prepare_rating(desk: Desk) -> tuple[Blueprint, str]:
    """The page, and a sentence on what it asks."""
    panel, page = Panel(desk), make_public_page(desk, "rater")

    @page.get("/")
    def show() -> str:
        return render_template(
            "rate.html", settings=desk.settings, scale=panel.scale, identifier=find_identifier(desk)
        )

    @page.get("/step")
    def step() -> dict[str, Any]:
        return panel.describe_step(find_person(desk))

    @page.get("/drawing/<code>")
    def drawing(code: str) -> dict[str, Any]:
        find_person(desk)
        return panel.describe_drawing(code)

    @page.post("/verdict")
    def verdict() -> dict[str, Any]:
        panel.receive(person := find_person(desk), read_body(_Verdict))
        return panel.describe_step(person)

    @page.post("/undo")
    def undo() -> dict[str, Any]:
        panel.undo(person := find_person(desk), read_body(_Drawing).drawing)
        return panel.describe_step(person)

    (rated, total), labels = panel.coverage, desk.settings.rating.labels
    return page, (
        f'Raters will answer from {panel.scale.points[0]}, "{labels[0]}", to '
        f'{panel.scale.points[-1]}, "{labels[-1]}". '
        f"Rated so far: {rated:,} of {count_of(total, 'drawing')}."
    )


class Panel:
    """The raters' work. A lock keeps the deck in step with what has been received."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._settings = desk, desk.settings.rating
        study, problems = desk.read()
        # People may be rating while the first drawings are still to come.
        stop_on(problems if desk.layout.drawings else [])
        require_appendable(desk.root, answers=self._settings.errors)
        self.scale: Scale = choose_scale(study, self._settings)
        self._options: dict[str, list[Option]] = {}
        if self._settings.errors:
            from logo_embed.web.questions import list_options

            self._options = list_options(study)
        self._lock, self._deck = threading.Lock(), Deck(self._settings.second_opinions)
        self._cards: dict[str, Card] = {}
        self._codes: dict[str, str] = {}
        self._unreadable: set[str] = set()
        self._mixed = False
        self._show_logo = lru_cache(512)(lambda file: as_url(show_file(desk.root / file, 600)))
        desk.on_change = self._refresh
        self._refresh()

    @property
    def coverage(self) -> tuple[int, int]:
        return self._deck.coverage

    def describe_step(self, person: Person) -> dict[str, Any]:
        quota, name = self._settings.per_rater, self._desk.vault.find_identifier(person.name)
        with self._lock:
            rated = self._desk.inbox.list_subjects("rating", person.name)
            most = max(quota - len(rated), 0) if quota else HAND
            hand = self._deck.deal(person.name, most, known_as=name_key(name) or None)
            covered, total = self._deck.coverage
        return {
            "hand": [self._encode(file) for file in hand],
            "last": self._encode(rated[-1][1]) if rated else None,
            "name": name,
            "own": len(rated),
            "quota": quota,
            "covered": covered,
            "total": total,
            **({} if hand or not rated else self._settings.completion),
        }

    def describe_drawing(self, code: str) -> dict[str, Any]:
        if not (card := self._cards.get(code)):
            abort(410, "This drawing has left the study.")
        try:
            picture = as_url(show_file(self._desk.root / card.file))
            logos = self._desk.list_logos(card.brand)[:_MOST_VERSIONS]
            logos = [self._show_logo(file) for file in logos]
        except StudyError as error:
            _log.warning(f"{error} Until then, {card.file} is not rated.")
            with self._lock:
                self._unreadable.add(card.file)
                self._deck.discard(card.file)
            abort(410, "This drawing cannot be shown.")
        options = [each.describe() for each in self._options.get(card.brand, ())]
        return {"picture": picture, "logos": logos, "options": options}

    def receive(self, person: Person, verdict: _Verdict) -> None:
        """A rating of a drawing that has left the study is dropped, and so is a repeat."""
        if self._mixed:
            abort(503, "The study's ratings have changed their scale. Please tell the researcher.")
        if verdict.scale != self.scale.name or verdict.rating not in self.scale.points:
            abort(409, "The scale has changed. Please load the page again.")
        if not (card := self._cards.get(verdict.drawing)):
            return
        about = {"file": card.file, "rater": person.name}
        cells = about | {"rating": verdict.rating, "scale": self.scale.name}
        entries = [Entry(person.name, "rating", card.file, cells)]
        if options := {each.id: each for each in self._options.get(card.brand, ())}:
            try:
                cells = about | options[verdict.choice].answer(verdict.ticked)
            except KeyError, ValueError:
                abort(409, "The questions have changed. Please load the page again.")
            entries.append(Entry(person.name, "answers", card.file, cells))
        with self._lock:
            if self._desk.inbox.add(*entries):
                self._deck.note_rating(person.name, card.file)

    def undo(self, person: Person, code: str) -> None:
        with self._lock:
            for _, file in self._desk.inbox.list_subjects("rating", person.name)[-1:]:
                if self._encode(file) == code:
                    self._desk.inbox.retract(person.name, file)
                    self._deck.take_back(person.name, file)

    def _encode(self, file: str) -> str:
        if file not in self._codes:
            self._codes[file] = sign(self._desk.secret, f"drawing {file}")
        return self._codes[file]

    def _refresh(self) -> None:
        """Follow the study, to which `collect`, `import` or a spreadsheet may have added."""
        earlier = set(self._desk.inbox.list_subjects("rating"))
        study, _ = self._desk.read()
        cards = {
            code: Card(each.file, each.brand, int(code[:12], 16) / 16**12)
            for each in study.drawings
            if each.file and each.file not in self._unreadable and each.brand in self._desk.brands
            for code in [self._encode(each.file)]
        }
        listed = [
            (rating.rater and name_key(rating.rater), each.file or "")
            for each in study.drawings
            for rating in each.ratings
        ]
        # Where the table lacks a rating of ours and has another of that drawing, it was renamed.
        lost = Counter(file for _, file in earlier.difference(listed))
        with self._lock:
            # The study was read a moment ago, so the pages' own ratings come from their record.
            ours = self._desk.inbox.list_subjects("rating")
            known = earlier.union(ours)
            others = [each for each in listed if each not in known]
            doubled = lost & Counter(file for _, file in others)
            self._cards = cards
            self._deck.load([*cards.values()], [*others, *ours], doubled.elements())
        try:
            choose_scale(study, structs.replace(self._settings, scale=self.scale[:2]))
        except StudyError:
            self._mixed = True
            raise
        self._mixed = False
