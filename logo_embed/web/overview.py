"""The researcher's private page: progress, the drawings so far, and excluding and erasing."""

import math
from collections import Counter
from datetime import datetime
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from msgspec import Struct

from logo_embed.errors import LogoEmbedError, StudyError
from logo_embed.study.received import RESEARCHER, Entry
from logo_embed.study.records import Study
from logo_embed.web.desk import Desk
from logo_embed.web.pictures import show_file
from logo_embed.web.server import read_body

_A_PAGE = 60  # Drawings.


class _Exclusion(Struct):
    file: str
    excluded: bool


class _Erasure(Struct):
    name: str


def make_overview(desk: Desk, public: str) -> Blueprint:
    """`public` is the path of the page that people are invited to."""
    page, shown = Blueprint("overview", __name__), set[str]()

    @page.errorhandler(LogoEmbedError)
    def explain(error: LogoEmbedError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409

    @page.get("/")
    def show() -> str:
        study, problems = desk.read()
        gallery = _choose_drawings(desk, study)
        shown.update(drawing.file for drawing, _ in gallery["drawings"])
        return render_template(
            "overview.html",
            desk=desk,
            settings=desk.settings,
            public=public,
            problems=problems if study.drawings else [],
            brands=_count_brands(study),
            people=_list_people(desk),
            **gallery,
        )

    @page.get("/picture")
    def picture() -> Response:
        if (file := request.args.get("file", "")) not in shown:
            abort(404, "The study has no such drawing.")
        return Response(show_file(desk.root / file, 360), mimetype="image/jpeg")

    @page.post("/exclude")
    def exclude() -> dict[str, str]:
        asked, (study, _) = read_body(_Exclusion), desk.read()
        if asked.file not in {each.file for each in (*study.drawings, *study.excluded)}:
            abort(404, "The study has no such drawing.")
        if asked.excluded:
            # The empty cells keep a row that someone typed from being taken back with this one.
            cells = {"file": asked.file, "exclude": "yes", "participant": "", "rating": ""}
            desk.inbox.add(Entry(RESEARCHER, "exclusion", asked.file, cells))
        else:
            desk.inbox.retract(RESEARCHER, asked.file)
        desk.update()
        if asked.excluded != any(each.file == asked.file for each in desk.read()[0].excluded):
            desk.inbox.retract(RESEARCHER, asked.file)
            raise StudyError('The table decides this, in its column "exclude". Change it there.')
        return {}

    @page.post("/erase")
    def erase() -> dict[str, str]:
        desk.erase(read_body(_Erasure).name)
        return {}

    return page


def _count_brands(study: Study) -> dict[str, Counter[str]]:
    """By brand, and then in all."""
    counts = {
        brand: Counter[str]() for brand in (*study.brands, *(d.brand for d in study.excluded))
    }
    for each in study.drawings:
        counts[each.brand]["drawn" if each.file else "forgotten"] += 1
        counts[each.brand].update(rated=bool(each.ratings), twice=len(each.ratings) > 1)
    for kind, drawings in (("copied", study.copies), ("excluded", study.excluded)):
        for each in drawings:
            counts[each.brand][kind] += 1
    return counts | {"": sum(counts.values(), Counter[str]())}


def _list_people(desk: Desk) -> list[dict[str, Any]]:
    """Those who came through the pages, newest first."""
    identifiers = desk.vault.list_identifiers()
    drawn, copied, rated = (
        Counter(who for who, _ in desk.inbox.list_subjects(task))
        for task in ("drawing", "copy", "rating")
    )
    return [
        {
            "name": name,
            "role": role,
            "identifier": identifiers.get(name, ""),
            "joined": datetime.fromtimestamp(joined).strftime("%d %b %H:%M"),
            "drawn": drawn[name],
            "copied": copied[name],
            "rated": rated[name],
            "finished": (copied if desk.settings.copying else drawn)[name] >= len(desk.brands),
        }
        for name, role, joined, _ in reversed(desk.inbox.list_people())
    ]


def _choose_drawings(desk: Desk, study: Study) -> dict[str, Any]:
    """The page of the gallery that the request asks for, newest first, each with its state."""
    brand, who = request.args.get("brand", ""), request.args.get("who", "")
    arrivals = {key: place for place, key in enumerate(desk.inbox.list_subjects("drawing"), 1)}
    states = {"kept": study.drawings, "excluded": study.excluded, "copy": study.copies}
    chosen = [
        (each, state)
        for state, drawings in states.items()
        for each in drawings
        if each.file and brand in ("", each.brand) and who in ("", each.participant)
    ]
    chosen.sort(key=lambda pair: -arrivals.get((pair[0].participant or "", pair[0].brand), 0))
    pages = max(math.ceil(len(chosen) / _A_PAGE), 1)
    number = min(max(request.args.get("page", 1, type=int), 1), pages)
    drawings = chosen[(number - 1) * _A_PAGE : number * _A_PAGE]
    return {"drawings": drawings, "brand": brand, "who": who, "number": number, "pages": pages}
