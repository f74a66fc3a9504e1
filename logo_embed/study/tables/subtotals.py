"""Tell a brand's subtotal from someone who drew nothing. Both have a brand and no file."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from logo_embed.study.names import fold
from logo_embed.study.records import Rating
from logo_embed.study.tables.reading import Table

_LABEL = re.compile(
    r"((sub|grand)[ -]?)?totals?|sum|mean|average|avg|median|count|overall|sd"
    r"|(zwischen)?summe|gesamt|mittelwert|moyenne|sous-total|promedio|tota(al|le)|gemiddelde"
)


def find_subtotals(
    table: Table,
    ratings: Mapping[int, Sequence[Rating]],
    drawn: Mapping[int, str],
    undrawn: Mapping[int, str],
) -> Iterator[int]:
    """Those of the `undrawn` lines that sum up others. It and `drawn` map lines to brands.

    Unless a line is about someone who drew elsewhere, a label such as "Mean" gives it away. So
    does its rating, since nothing at all cannot be better than the worst drawing.
    """
    people = {table.rows[line].get("participant") for line in drawn} - {None}
    values: dict[str, list[float]] = defaultdict(list)
    for line, brand in drawn.items():
        values[brand].extend(rating.value for rating in ratings.get(line, ()))
    worst = min((min(each) for each in values.values() if each), default=math.inf)
    sums = {brand: sum(each) for brand, each in values.items() if len(each) > 1}

    def is_summary(value: float, brand: str) -> bool:
        return value > worst or (0 != value != worst and math.isclose(value, sums.get(brand, 0)))

    for line, brand in undrawn.items():
        row = table.rows[line]
        if row.get("participant") not in people and (
            _is_labelled(row) or any(is_summary(r.value, brand) for r in ratings.get(line, ()))
        ):
            yield line


def _is_labelled(row: Mapping[str, str]) -> bool:
    # Beside a participant, "average" is somebody's eyesight. Short words may be their initials.
    if participant := row.get("participant"):
        labels = [participant] if len(participant) > 3 else []
    else:
        labels = [text for column, text in row.items() if column != "brand"]
    brand = fold(row["brand"])
    texts = (fold(label).removeprefix(f"{brand} ").removesuffix(f" {brand}") for label in labels)
    return any(_LABEL.fullmatch(text.strip(" :.")) for text in texts)
