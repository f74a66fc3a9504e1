"""The questions of recall.csv, as a rater is asked them: what was drawn, and then what is wrong."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from logo_embed.catalogue import LIKENESS_SIDE
from logo_embed.errors import StudyError
from logo_embed.likeness.faults import find_tolerances
from logo_embed.likeness.regions import are_flat
from logo_embed.pictures.framing import Framing
from logo_embed.recall.colours import is_coloured
from logo_embed.recall.naming import Version, divide_references
from logo_embed.report.logo_maps import pick_out
from logo_embed.study.answers import format_parts
from logo_embed.study.framed import frame_study
from logo_embed.study.lures_and_parts import inspect_lures_and_parts
from logo_embed.study.problems import stop_on
from logo_embed.study.records import Study
from logo_embed.study.tables.table import Row
from logo_embed.web.pictures import as_url, show_file, show_pixels
from logo_embed.web.settings import FILE

_THUMBNAIL = 176
_COLUMNS = "drew instead mirrored colours missing added near_perfect reference parts_shown".split()  # noqa: SIM905
_UNTICKED = {"mirrored": "FALSE", "colours": "right", "added": "FALSE", "near_perfect": "FALSE"}
_OTHERS = {
    "other_brand": "Another brand's logo",
    "words": "Only words",
    "other": "Something else, or nothing",
}


@dataclass(frozen=True)
class Option:
    """Something to choose, or to tick."""

    id: str
    label: str
    cells: Row  # What it says. A ticked part is added to `missing`.
    picture: str | None = None
    ticks: list[Option] = field(default_factory=list)

    def describe(self) -> dict[str, object]:
        """For the page."""
        ticks = [tick.describe() for tick in self.ticks]
        return {"id": self.id, "label": self.label, "picture": self.picture, "ticks": ticks}

    def answer(self, ticked: Collection[str]) -> Row:
        """The cells of answers.csv. Raises ValueError if the ticks contradict each other."""
        chosen = [tick for tick in self.ticks if tick.id in ticked]
        columns = [column for tick in chosen for column in tick.cells if column != "missing"]
        clash = len(set(columns)) < len(columns) or ("near_perfect" in columns and chosen[1:])
        if clash or len(chosen) != len(ticked):
            raise ValueError("These answers do not go together.")
        cells = dict.fromkeys(_COLUMNS, "") | self.cells
        for tick in chosen:
            cells |= tick.cells
        return cells | {
            "missing": "; ".join(t.cells["missing"] for t in chosen if "missing" in t.cells)
        }


def list_options(study: Study) -> dict[str, list[Option]]:
    """For each brand, what a drawing may be of. Raises StudyError if these cannot be asked."""
    framing, problems = Framing(side=LIKENESS_SIDE), list[str]()
    logos = frame_study(replace(study, drawings=(), checked=True), framing)
    named = inspect_lures_and_parts(study, framing, problems)
    stop_on(problems)
    if not are_flat(logos.references, study.flat):
        raise StudyError(
            f"{study.root / FILE}: the references look like photographs, in which `score` tells no "
            'errors. Set "errors" under [rating] to false or, if they are flat artwork, add --flat.'
        )
    options: dict[str, list[Option]] = {brand: [] for brand in study.brands}
    for version in divide_references(logos, named):
        reference, picture = study.references[version.place], logos.references[version.place]
        ticks = list(_list_ticks(version, picture))
        shown = format_parts(
            {p.name: None if p.named else p.spot for p in version.parts if p.mask.any()}
        )
        cells = {"drew": "logo", "reference": reference.file, "parts_shown": shown}
        cells |= {c: _UNTICKED[c] for tick in ticks for c in tick.cells if c != "missing"}
        url = as_url(show_pixels(picture))
        options[reference.brand].append(
            Option(f"logo {version.place}", "This logo", cells, url, ticks)
        )
    for lure in study.lures:
        cells = {"drew": "lure", "instead": lure.name, "near_perfect": "FALSE"}
        url = as_url(show_file(study.root / lure.file, _THUMBNAIL))
        options[lure.brand].append(Option(f"lure {lure.name}", "This one instead", cells, url))
    others = [
        Option(k, label, {"drew": k, "near_perfect": "FALSE"}) for k, label in _OTHERS.items()
    ]
    return {brand: own + others for brand, own in options.items()}


def _list_ticks(version: Version, picture: np.ndarray) -> Iterator[Option]:
    yield Option("near_perfect", "It is near perfect", {"near_perfect": "TRUE"})
    if not find_tolerances(version.logo).symmetric:
        yield Option("mirrored", "It is mirrored, left to right", {"mirrored": "TRUE"})
    yield Option("wrong_colours", "Its colours are wrong", {"colours": "wrong"})
    if is_coloured(picture[None])[0]:
        yield Option("no_colour", "It is in black alone", {"colours": "none"})
    yield Option("added", "Something was added", {"added": "TRUE"})
    for part in (part for part in version.parts if part.mask.any() and version.parts[1:]):
        url = as_url(show_pixels(pick_out(picture, [part])))
        yield Option(f"missing {part.name}", part.name, {"missing": part.name}, url)
