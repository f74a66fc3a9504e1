"""The one model that cannot take any number of drawings."""

from pathlib import Path

from logo_embed.errors import StudyError

MAX_FOR_PIXELS = 25_000  # Its embeddings take 30 kB each, where a network's take 128 bytes.


def require_few_enough(model: str, drawings: int, place: Path) -> None:
    """Raise StudyError if the model's embeddings of so many drawings would fill the memory."""
    if model == "pixels" and drawings > MAX_FOR_PIXELS:
        raise StudyError(
            f"{place}: {drawings:,} drawings are over the limit of {MAX_FOR_PIXELS:,} for the "
            "pixels model, whose embeddings are whole pictures. Give fewer, or use another model."
        )
