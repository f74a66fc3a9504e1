"""Go on without the drawings that cannot be read, and say which they were."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from logo_embed.study.names import count_of
from logo_embed.study.records import Study


def without_drawings(study: Study, failures: Mapping[int, str], problems: list[str]) -> Study:
    """The study less the drawings in `failures`, which are problems unless it may skip them."""
    drawings = tuple(d for row, d in enumerate(study.drawings) if row not in failures)
    files = [study.drawings[row].file or "" for row in failures]
    present = {d.brand for d in drawings}.union(r.brand for r in study.references)
    study = replace(study, drawings=drawings, brands=tuple(b for b in study.brands if b in present))
    if not any(drawing.file for drawing in drawings):
        problems.extend(failures.values())
    elif not study.skip_unreadable:
        *others, last = failures.values()
        problems.extend(
            [*others, f"{last} To go on without what is unreadable: --skip-unreadable."]
        )
    else:
        return note_skipped(study, files, "could not be read")
    return study


def note_skipped(study: Study, files: Sequence[str], reason: str) -> Study:
    """The study with a note that names every one of `files`."""
    note = f"Skipped {count_of(len(files), 'file')} that {reason}: {', '.join(files)}."
    return replace(study, skipped=(*study.skipped, *files), notes=(*study.notes, note))
