"""How a command tells of a study's problems and cautions. Only `check` lists them at any length."""

import logging
from collections.abc import Iterable, Sequence

from logo_embed.errors import StudyError
from logo_embed.study.records import Caution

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
