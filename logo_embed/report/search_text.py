"""What `search` found, as plain text for a terminal."""

from logo_embed.report.formatting import format_number, format_table
from logo_embed.runs.search import Match, Searched

_NO_THRESHOLD = (
    "Too few drawings of these brands were held out of training to say whether a picture is near "
    "any of them. Train with a larger --holdout to find out."
)


def format_matches(searched: Searched) -> str:
    """For each picture, a verdict and tables of its nearest brands and drawings."""
    parts = [part for match in searched.matches for part in _describe(match)]
    notes = list(searched.notes)
    if any(match.known is None for match in searched.matches):
        notes.append(_NO_THRESHOLD)
    if searched.simulated:
        notes.append("These results rest on simulated drawings.")
    return "\n\n".join([*parts, "\n".join(notes)]).rstrip()


def _describe(match: Match) -> list[str]:
    if match.blank:
        return [f"{match.file}: blank, so near no known brand."]
    verdict = f"nearest to {match.brands[0].brand}."
    if match.known is False:
        nearness, threshold = format_number(match.nearness), format_number(match.threshold)
        verdict = f"near no known brand. Its nearness is {nearness}, under {threshold}."
    brands = [("brand", "similarity", "likeness")] + [
        (near.brand, format_number(near.similarity), format_number(near.likeness))
        for near in match.brands
    ]
    drawings = [("drawing", "brand", "similarity")] + [
        (near.file, near.brand, format_number(near.similarity)) for near in match.drawings
    ]
    parts = [f"{match.file}: {verdict}", format_table(brands, text_columns=1)]
    return [*parts, format_table(drawings, text_columns=2)] if match.drawings else parts
