"""The page on which people draw. What someone is asked next follows from what they have sent."""

import threading
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from flask import Blueprint, abort, render_template
from msgspec import Meta, Struct

from logo_embed.files import write_durably, writing_to
from logo_embed.study.folders import find_entry, is_folder, list_folder
from logo_embed.study.names import count_of, name_key
from logo_embed.study.received import Entry, Person
from logo_embed.study.tables.table import Row
from logo_embed.study.updating import require_appendable
from logo_embed.web.desk import Desk
from logo_embed.web.pictures import accept_upload, as_url, show_file
from logo_embed.web.private import sign
from logo_embed.web.server import (
    UPLOADS,
    find_identifier,
    find_person,
    limit,
    make_public_page,
    read_body,
)
from logo_embed.web.settings import BRAND, LONGEST_ANSWER, read_replies

Task = Literal["drawing", "copy"]

_DRAFT = ".{}.arriving"


class _Replies(Struct):
    replies: dict[str, str]


class _Attempt(Struct):
    task: Task
    brand: str
    seconds: Annotated[float, Meta(ge=0, le=1e8)]
    picture: bytes | None = None  # None for "I don't remember".
    replies: dict[str, str] = {}


def prepare_collecting(desk: Desk) -> tuple[Blueprint, str]:
    """The page, and a sentence on what it asks."""
    collector, settings = Collector(desk), desk.settings
    page = make_public_page(desk, "participant")

    @page.get("/")
    def show() -> str:
        return render_template(
            "collect.html",
            settings=settings,
            identifier=find_identifier(desk),
            longest_answer=LONGEST_ANSWER,
        )

    @page.get("/step")
    def step() -> dict[str, Any]:
        return collector.describe_step(find_person(desk))

    @page.post("/replies")
    def replies() -> dict[str, Any]:
        cells = collector.read_replies(read_body(_Replies).replies, of_each_brand=False)
        desk.inbox.describe(find_person(desk).name, cells)
        return step()

    @page.post("/attempt")
    def attempt() -> dict[str, Any]:
        collector.receive(person := find_person(desk), read_body(_Attempt))
        return collector.describe_step(person)

    summary = f"People will draw {count_of(len(desk.brands), 'logo')} from memory"
    summary += f", in {count_of(settings.time_limit, 'second')} each" * bool(settings.time_limit)
    return page, summary + ", and then copy them" * settings.copying + "."


class Collector:
    def __init__(self, desk: Desk) -> None:
        self._desk, root = desk, desk.root
        require_appendable(root)
        # A study of plain brand folders stays one.
        drawings = find_entry(root, "drawings") or (
            root if desk.layout.drawings else root / "drawings"
        )
        holders: dict[Task, Path] = {
            "drawing": drawings,
            "copy": find_entry(root, "copies") or root / "copies",
        }
        with writing_to(drawings):
            drawings.mkdir(exist_ok=True)
        self._folders = {
            task: _find_folders(holder, desk.brands) for task, holder in holders.items()
        }
        self._tasks: list[Task] = ["drawing", "copy"] if desk.settings.copying else ["drawing"]
        self._turns = [threading.Lock() for _ in range(256)]
        self._show_logo = cache(lambda brand: as_url(show_file(root / desk.list_logos(brand)[0])))
        self._finish_placing()

    def describe_step(self, person: Person) -> dict[str, Any]:
        """What to show next. A logo is given only to someone who has drawn them all."""
        settings, total = self._desk.settings, len(self._desk.brands)
        if person.cells is None and settings.list_questions(of_each_brand=False):
            return {"task": "questions"}
        if not (next_up := self._find_next(person)):
            return {"task": "done", "pseudonym": person.name, **settings.completion}
        task, brand, number = next_up
        name = settings.name(brand)
        return {
            "task": task,
            "brand": brand,
            "name": name,
            "prompt": settings.prompt.replace(BRAND, name),
            "number": number,
            "total": total,
            "logo": self._show_logo(brand) if task == "copy" else None,
        }

    def read_replies(self, replies: dict[str, str], *, of_each_brand: bool) -> Row:
        try:
            questions = self._desk.settings.list_questions(of_each_brand=of_each_brand)
            return read_replies(questions, replies)
        except ValueError as error:
            abort(422, str(error))

    def receive(self, person: Person, attempt: _Attempt) -> None:
        """Store an attempt for good, unless it is a repeat."""
        with self._turns[hash(person.name) % len(self._turns)]:
            task, _, number = self._find_next(person) or (None, None, 0)
            known = self._desk.inbox.find(person.name, attempt.task, attempt.brand)
            if not known:
                # Any brand of the round will do, since the order changes when one is added.
                if task != attempt.task or attempt.brand not in self._list_left(person, task):
                    abort(409, "The study has changed, and no longer asks for that drawing.")
                self._store(person, attempt, str(number))
            elif known.cells["file"] or not attempt.picture:
                self._place(known)
            elif task == attempt.task or not self._desk.settings.copying:
                # Time ran out on another device, while they drew on this one.
                self._store(person, attempt, known.cells["order"], replaces=True)

    def _store(
        self, person: Person, attempt: _Attempt, order: str, *, replaces: bool = False
    ) -> None:
        path = self._folders[attempt.task][attempt.brand] / f"{person.name}.png"
        picture = self._accept(person, attempt.picture)
        cells = {
            "file": path.relative_to(self._desk.root).as_posix() if picture else "",
            "participant": person.name,
            # A file says its brand, in a way that no spreadsheet takes for a date or a number.
            "brand": "" if picture else attempt.brand,
            "seconds": f"{attempt.seconds:.0f}",
            "order": order,
        }
        if attempt.task == "drawing":
            cells |= person.cells or {}
            cells |= self.read_replies(attempt.replies, of_each_brand=True)
        entry, stored = Entry(person.name, attempt.task, attempt.brand, cells), False
        try:
            if picture:
                with writing_to(path.parent):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    write_durably(_draft(path), picture)
            # The row comes first, so that no reader meets a picture without its participant.
            stored = self._desk.inbox.add(entry, replacing=replaces)
        finally:
            if not stored:
                _draft(path).unlink(missing_ok=True)
        self._place(entry)

    def _accept(self, person: Person, upload: bytes | None) -> bytes | None:
        if upload is None:
            return None
        limit(UPLOADS, person.name)
        try:
            return accept_upload(upload)
        except ValueError as error:
            abort(400, str(error))

    def _find_next(self, person: Person) -> tuple[Task, str, int] | None:
        """The task, the brand, and its place in the person's own random order."""
        for task in self._tasks:
            if left := self._list_left(person, task):
                first = min(left, key=lambda brand: sign(person.name, f"{task} {brand}"))
                return task, first, len(self._desk.brands) - len(left) + 1
        return None

    def _list_left(self, person: Person, task: Task) -> list[str]:
        """Memory is not asked of someone who has copied, nor a brand that was only renamed."""
        if task == "drawing" and self._desk.inbox.list_subjects("copy", person.name):
            return []
        done = {brand for _, brand in self._desk.inbox.list_subjects(task, person.name)}
        left = [brand for brand in self._desk.brands if brand not in done]
        if done <= set(self._desk.brands):
            return left
        return [b for b in left if not (self._folders[task][b] / f"{person.name}.png").exists()]

    def _place(self, entry: Entry) -> None:
        if entry.cells["file"] and _draft(path := self._desk.root / entry.cells["file"]).exists():
            with writing_to(path.parent):
                _draft(path).replace(path)

    def _finish_placing(self) -> None:
        """A killed server may have left drafts. Those that have their row are due in the study."""
        for task, folders in self._folders.items():
            for brand, folder in folders.items():
                for draft in list(folder.glob(_DRAFT.format("*"))):
                    if entry := self._desk.inbox.find(draft.name.split(".")[1], task, brand):
                        self._place(entry)
                    draft.unlink(missing_ok=True)


def _draft(path: Path) -> Path:
    return path.with_name(_DRAFT.format(path.stem))


def _find_folders(holder: Path, brands: list[str]) -> dict[str, Path]:
    """Each brand's folder, as the study spells it already."""
    entries = filter(is_folder, list_folder(holder)) if holder.exists() else ()
    names = {name_key(entry.name): entry.name for entry in entries}
    return {brand: holder / names.get(name_key(brand), brand) for brand in brands}
