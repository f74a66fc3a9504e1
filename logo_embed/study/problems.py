"""What a command does about a study's problems and cautions: stop, skip, or warn and go on."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from logo_embed.errors import StudyError
from logo_embed.study.names import count_of
from logo_embed.study.records import Caution, Study

_MOST_PROBLEMS = 30
_MOST_PLACES = 3

_log = logging.getLogger(__name__)


def stop_on(problems: Sequence[str]) -> None:
    """Raise StudyError, with a line for each problem, if there are any."""
    lines = list(problems[:_MOST_PROBLEMS])
    if len(problems) > 1:
        lines.insert(0, f"There are {len(problems):,} problems.")
    if rest := len(problems[_MOST_PROBLEMS:]):
        lines.append(f"And {rest:,} more. For a study, `logo-embed check` lists them all.")
    if lines:
        raise StudyError("\n".join(lines))


def log_cautions(cautions: Iterable[Caution]) -> None:
    for caution in cautions:
        places = list(caution.places[:_MOST_PLACES])
        if rest := len(caution.places[_MOST_PLACES:]):
            places.append(f"and {rest:,} more, which `logo-embed check` lists")
        _log.warning("Warning: %s", "\n  ".join([caution.message, *places]))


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


def without_skipped_files(note: str) -> str:
    """The note of `note_skipped` with only the count and the reason. Any other is left as it is."""
    return re.sub(r"(?s)^(Skipped [\d,]+ files? that [^:]+): .*", r"\1.", note)


def require_references(study: Study) -> None:
    """Raise StudyError unless the study has the true logos."""
    if not study.references:
        raise StudyError(
            f"{study.root}: grading needs the true logos. Put each at references/<brand>.png, "
            "with the drawings in drawings/<brand>."
        )


def require_few_enough(place: Path, drawings: int, limit: int | None, work: str) -> None:
    """Raise StudyError if there are more drawings than `work`, such as "`compare`", can take."""
    if limit is not None and drawings > limit:
        raise StudyError(
            f"{place}: {drawings:,} drawings are over the limit of {limit:,} for {work}. "
            "Give fewer, or `train` a network, which takes any number."
        )
