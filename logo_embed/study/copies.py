"""copies/<brand>/*: drawings that were made with the logo in view."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from logo_embed.study.records import Drawing, NamedPicture


def attribute_copies(
    pictures: Sequence[NamedPicture], drawings: Sequence[Drawing], excluded: Collection[Drawing]
) -> Iterator[Drawing]:
    """A copy is by the maker of its brand's drawing of the same name, or else by one so called.

    It is left out with that drawing.
    """

    def name(drawing: Drawing) -> tuple[str, str | None]:
        own = PurePosixPath(drawing.file).stem if drawing.file else drawing.participant
        return drawing.brand, own

    if not pictures:
        return
    makers = {name(drawing): drawing.participant for drawing in drawings}
    left_out = set(map(name, excluded)) - makers.keys()
    for each in pictures:
        if (each.brand, each.name) not in left_out:
            maker = makers.get((each.brand, each.name)) or each.name
            yield Drawing(file=each.file, brand=each.brand, participant=maker)
