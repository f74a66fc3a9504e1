"""Fields whose keys are data, such as the times of mouse movements, and so are no columns."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

from logo_embed.study.names import quote
from logo_embed.study.tables.table import Row

LOG = "\0"  # In a row, it stands for such a field's value.

# Seconds or less since 1970, or a time of day. The field is what comes before it.
_TIMESTAMP = re.compile(
    r"(?:^|[._ -])t?(?:[12]\d{9}(?:\d{3}){0,3}(?![a-z\d])"
    r"|\d{4}-\d\d-\d\d[t _]\d\d|(?:\w{3} \w{3} \d\d \d{4} )?\d\d?:\d\d:\d\d)",
    re.IGNORECASE,
)
_ELAPSED = re.compile(r"t?\d{4,}(\.\d+)?|\d+\.\d+|\d+ ?ms")
_MOST_ELAPSED = 20  # Such keys in one field. A few may be years.
_MOST_KEYS = 1000  # Of any kind.
_MOST_RARE = 200  # Keys that hardly come again, such as random identifiers.
_RARE = 0.1  # The share of rows.


def is_log(keys: Collection[str]) -> bool:
    """Whether one object shows it plainly. Others take `drop_logs`, which sees every row."""
    if len(keys) <= _MOST_ELAPSED:
        return False
    times = sum(bool(_TIMESTAMP.match(key) or _ELAPSED.fullmatch(key)) for key in keys)
    return len(keys) > _MOST_KEYS or times > _MOST_ELAPSED


def note_log(field: str) -> str:
    which = f"The field {quote(field)} is" if field else "Fields named by timestamps are"
    why = ": its keys are timestamps or the like, and each would be a column" if field else ""
    return f"{which} left out{why}."


def drop_logs(rows: Sequence[Row]) -> list[str]:
    """Take such fields out of the rows, and give a note on each."""
    counts = Counter(column for row in rows for column in row)
    logs = {c: c[: found.start()] for c in counts if (found := _TIMESTAMP.search(c))}
    keys: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for column in counts.keys() - logs.keys():
        parts = column.split(".")
        for depth, key in enumerate(parts):
            keys[".".join(parts[:depth])][key].append(column)
    for field, columns in keys.items():
        elapsed = [key for key in columns if _ELAPSED.fullmatch(key)]
        most = max(len(rows) > 1, _RARE * len(rows))
        rare = [key for key, own in columns.items() if all(counts[c] <= most for c in own)]
        if field and (len(elapsed) > _MOST_ELAPSED or len(rare) > _MOST_RARE):
            logs |= dict.fromkeys(chain(*columns.values()), field)
        elif len(elapsed) > _MOST_ELAPSED:
            logs |= dict.fromkeys(chain(*(columns[key] for key in elapsed)), "")
    for row in rows:
        for column in logs.keys() & row.keys():
            del row[column]
    return [note_log(field) for field in sorted(set(logs.values()))]
