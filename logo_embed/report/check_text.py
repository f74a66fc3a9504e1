"""What `check` found, for a terminal or as JSON."""

import json
from collections import Counter
from collections.abc import Iterator

from logo_embed.report.formatting import format_table
from logo_embed.study.colour import describe_colour
from logo_embed.study.names import count_of
from logo_embed.study.records import Checked

_MOST_LIFTED = 10
_COUNTS = ("drawings", "rated", "blank", "not_drawn", "excluded", "references", "lures", "parts")


def format_check(checked: Checked) -> str:
    """The contents, then the warnings, and last, where the eye rests, the problems."""
    study, problems = checked.study, checked.problems
    parts = [_format_contents(checked)] if study.brands else []
    parts.append("\n".join(study.notes))
    if study.lifted:
        more = len(study.lifted[_MOST_LIFTED:])
        names = [
            *study.lifted[:_MOST_LIFTED],
            *[f"and {more:,} more, which --json lists"] * (more > 0),
        ]
        advice = "" if checked.cleaned else " To see how they came out, add --cleaned FOLDER."
        parts.append("\n  ".join([f"These were lifted.{advice}", *names]))
    parts += ["\n  ".join([f"Warning: {each.message}", *each.places]) for each in study.cautions]
    parts.append("\n".join(f"Problem: {problem}" for problem in problems))
    if checked.sheet:
        parts.append(f"What a model will see is in {checked.sheet}")
    if checked.cleaned:
        parts.append(f"The drawings, as they are graded, are in {checked.cleaned}")
    found = count_of(len(problems), "problem") if problems else "No problems"
    parts.append(f"{found}, {count_of(len(study.cautions), 'warning')}.")
    return "\n\n".join(filter(None, parts))


def format_check_json(checked: Checked) -> str:
    study, counts = checked.study, _count(checked)
    found = {
        "ok": checked.ok,
        "simulated": study.simulated,
        "problems": checked.problems,
        "warnings": [{"message": each.message, "places": each.places} for each in study.cautions],
        "notes": study.notes,
        **{name: counts[name].total() for name in _COUNTS},
        "brands": {b: {name: counts[name][b] for name in _COUNTS} for b in _list_brands(checked)},
        "copies": len(study.copies),
        "answers": len(study.answers),
        "participants": _list_participants(checked),
        "raters": _list_raters(checked),
        "lifted": study.lifted,
        "skipped": study.skipped,
        "colour": checked.colour,
        "flat": checked.flat,
        "ranked": study.ranked,
        "ratings": checked.ratings,
    }
    return json.dumps(found, indent=2)


def _format_contents(checked: Checked) -> str:
    counts = _count(checked)
    rows = [("brand", *(name.replace("_", " ") for name in _COUNTS))]
    rows += [(b, *(f"{counts[name][b]:,}" for name in _COUNTS)) for b in _list_brands(checked)]
    rows.append(("all", *(f"{counts[name].total():,}" for name in _COUNTS)))
    return "\n".join([format_table(rows, text_columns=1), "", *_describe(checked)])


def _describe(checked: Checked) -> Iterator[str]:
    study = checked.study
    if study.simulated:
        yield "These drawings are simulated."
    if participants := _list_participants(checked):
        yield f"Drawn by {count_of(len(participants), 'participant')}."
    if study.copies:
        yield f"{count_of(len(study.copies), 'drawing')} more had the logo in view."
    if study.answers:
        yield f"Raters said what they saw, in {count_of(len(study.answers), 'answer')}."
    yield describe_colour(checked.colour, study.colour)
    if checked.flat is not None:
        yield _describe_references(flat=checked.flat, asked=study.flat is not None)
    if values := [rating.value for drawing in study.drawings for rating in drawing.ratings]:
        ratings = count_of(len(values), "rank" if study.ranked else "rating")
        by = ""
        if raters := _list_raters(checked):
            names = f" ({', '.join(raters)})" if len(raters) <= 10 else ""
            by = f", by {count_of(len(raters), 'rater')}{names}"
        within = " within a brand" if study.ranked else ""
        yield f"{ratings}{within}, from {min(values):g} to {max(values):g}{by}."
    elif checked.ok:
        yield "There are no ratings, so grades cannot be checked against people's."
    if not study.references:
        yield "There are no references. To grade, put each true logo at references/<brand>.png."


def _describe_references(*, flat: bool, asked: bool) -> str:
    kind = "flat graphics" if flat else "photographs"
    if asked:
        return f"The references are taken for {kind}, as asked."
    return (
        f"The references look like {kind}, so mirrored, missing and added parts are "
        f"{'looked for. --no-flat' if flat else 'not looked for. --flat'} overrules that."
    )


def _count(checked: Checked) -> dict[str, Counter[str]]:
    """Each of the counts, by brand."""
    study, blank = checked.study, set(checked.blank)
    files = [drawing for drawing in study.drawings if drawing.file]
    return {
        "drawings": Counter(d.brand for d in files),
        "rated": Counter(d.brand for d in files if d.ratings),
        "blank": Counter(d.brand for d in files if d.file in blank),
        "not_drawn": Counter(d.brand for d in study.drawings if not d.file),
        "excluded": Counter(d.brand for d in study.excluded),
        "references": Counter(r.brand for r in study.references),
        "lures": Counter(lure.brand for lure in study.lures),
        "parts": Counter(part.brand for part in study.parts),
    }


def _list_brands(checked: Checked) -> list[str]:
    return sorted({*checked.study.brands, *(d.brand for d in checked.study.excluded)})


def _list_participants(checked: Checked) -> list[str]:
    return sorted({d.participant for d in checked.study.drawings if d.participant})


def _list_raters(checked: Checked) -> list[str]:
    return sorted({r.rater for d in checked.study.drawings for r in d.ratings if r.rater})
