"""The `exclude` column: which lines ask for their drawing to be left out."""

from logo_embed.study.names import fold, is_missing, quote
from logo_embed.study.tables.reading import Table

# Spreadsheets write TRUE and FALSE in their own language.
_YES = {
    *("1", "1.0", "1,0", "yes", "y", "true", "t", "x", "\u2713", "\u2714", "exclude", "excluded"),
    *("ja", "oui", "si", "sí", "sì", "sim", "wahr", "vrai", "waar", "vero", "verdadero"),
}
_NO = {
    *("0", "0.0", "0,0", "no", "n", "false", "f", "ok", "keep", "include", "included"),
    *("nein", "non", "nee", "não", "falsch", "faux", "onwaar", "falso"),
}


def read_exclusions(table: Table, problems: list[str]) -> dict[int, bool]:
    """The answer of each line that gives one. Anything but a yes or a no is added to `problems`."""
    answers = {}
    for line, row in table.rows.items():
        if is_missing(text := row.get("exclude", "")):
            continue
        if (word := fold(text)) in _YES or word in _NO:
            answers[line] = word in _YES
        else:
            problems.append(
                f"{table.locate(line)}: {quote(text)} does not say whether to exclude the drawing. "
                'Write "yes" or "no", and keep any reason in another column.'
            )
    return answers
