"""Ten invented logos. Several share their colours, so colour alone cannot tell them apart."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from logo_embed.simulated.alphabet import Word
from logo_embed.simulated.colours import BLUE, GREEN, NAVY, ORANGE, PURPLE, RED, WHITE, YELLOW
from logo_embed.simulated.parts import Parts, shape
from logo_embed.simulated.paths import circle, spiral, star


@dataclass(frozen=True, kw_only=True)
class Logo:
    """Shapes, the first of which nobody forgets, and perhaps a word painted over them.

    `familiarity` runs from 0 (hardly known) to 1. A logo that `faces` left or right is one
    that people may draw the wrong way round.

    `slips` gives the share of people who make an error that this logo invites, beyond those that
    any does: "lost <shape>", "mirrored", "added" for its `phantom`, or "lure <name>".
    """

    shapes: Parts
    word: Word | None = None
    familiarity: float = 0.5
    faces: bool = False
    older: Logo | None = None
    named: tuple[str, ...] = ()  # The shapes that go into parts/.
    lures: Mapping[str, Logo] = field(default_factory=dict)
    phantom: Parts = ()  # What people remember, though it was never there.
    slips: Mapping[str, float] = field(default_factory=dict)

    @property
    def parts(self) -> Parts:
        return self.shapes + (self.word.parts if self.word else ())


_FISH = Logo(
    shapes=(
        *shape("body", BLUE, "M26 50 Q44 24 68 28 88 32 98 50 88 68 68 72 44 76 26 50"),
        *shape("tail", ORANGE, "M28 50 L2 26 Q12 50 2 74 Z"),
        *shape("fin", ORANGE, "M46 32 Q46 16 38 10 62 10 70 28 56 27 46 32"),
        *shape("eye", WHITE, circle(81, 45, 4.5)),
        *shape("gill", WHITE, "M68 37 Q59 50 68 63", width=3),
    ),
    familiarity=0.85,
    faces=True,
    named=("tail", "fin", "eye", "gill"),
    slips={"lost fin": 0.35},
)

_ZIGZAG = Logo(
    shapes=shape("zigzag", YELLOW, "M4 74 L19 65 34 74 49 65 64 74 79 65 94 74", width=5),
    word=Word("Bozuk", RED, y=42, height=25, weight=0.18, slant=0.22),
    familiarity=0.75,
    named=("zigzag",),
    lures={
        "old logo": Logo(
            shapes=(
                *shape("disc", RED, circle(50, 50, 46)),
                *shape("bolt", YELLOW, "M58 14 L28 56 47 56 42 86 72 42 53 42 Z"),
            )
        )
    },
    slips={"lure old logo": 0.35},
)

_PEAKS = Logo(
    shapes=(
        *shape("peaks", GREEN, "M4 66 L34 10 54 47 66 34 92 66 Z"),
        *shape("snow", WHITE, "M34 19 L42 34 34 30 26 34 Z"),
        *shape("sun", ORANGE, circle(76, 18, 10)),
    ),
    word=Word("CUVRIK", GREEN, x=48, y=83, height=17),
    familiarity=0.5,
    faces=True,
    named=("sun", "snow"),
)

_BOAT = Logo(
    shapes=(
        *shape("sail", RED, "M42 4 Q78 26 84 62 L42 62 Z"),
        *shape("hull", NAVY, "M8 69 L92 69 76 85 22 85 Z"),
        *shape("jib", YELLOW, "M35 26 L35 62 14 62 Z"),
        *shape("wave", BLUE, "M10 95 Q20 89 30 95 40 101 50 95 60 89 70 95 80 101 90 95", width=4),
    ),
    familiarity=0.6,
    faces=True,
    named=("jib", "wave"),
    older=Logo(
        shapes=(
            *shape("sail", NAVY, "M42 14 L70 48 42 48 Z"),
            *shape("hull", RED, "M25 54 L75 54 65 65 35 65 Z"),
            *shape("ring", NAVY, circle(50, 40, 36), width=4),
        ),
        word=Word("DREMVO", NAVY, y=91, height=14),
        faces=True,
    ),
)

_OWL = Logo(
    shapes=(
        *shape("body", PURPLE, "M16 4 L36 18 64 18 84 4 84 56 Q84 96 50 96 16 96 16 56 Z"),
        *shape("eyes", WHITE, circle(35, 39, 12), circle(65, 39, 12)),
        *shape("pupils", NAVY, circle(35, 39, 5), circle(65, 39, 5)),
        *shape("beak", YELLOW, "M42 55 L58 55 50 69 Z"),
        *shape("feathers", WHITE, "M33 76 L41 83 50 76 59 83 67 76", width=3),
    ),
    familiarity=0.65,
    named=("beak", "feathers"),
    phantom=shape("branch", GREEN, "M-4 104 L104 100 M84 101 L100 84", width=5),
    slips={"added": 0.4},
)

_TAG = Logo(
    shapes=(
        *shape("tag", BLUE, "M2 28 L80 28 98 50 80 72 2 72 Z"),
        *shape("hole", ORANGE, circle(85, 50, 5)),
    ),
    word=Word("FYXU", WHITE, x=41, height=19, weight=0.2),
    familiarity=0.45,
    faces=True,
)

_KEY = Logo(
    shapes=(
        *shape("key", ORANGE, circle(20, 32, 14), "M34 32 L94 32", width=7),
        *shape("teeth", ORANGE, "M76 32 L76 45 M91 32 L91 48", width=7),
    ),
    word=Word("gwelp", NAVY, y=68, height=23),
    familiarity=0.35,
    faces=True,
    named=("key", "teeth"),
)

_SNAIL = Logo(
    shapes=(
        *shape("shell", RED, circle(58, 47, 29)),
        *shape("body", YELLOW, "M6 50 Q6 38 16 38 26 38 26 50 L28 70 80 70 98 86 26 86 Q6 86 6 50"),
        *shape("spiral", WHITE, spiral(58, 47, 22, 2, turns=2), width=3),
        *shape("feelers", RED, "M12 38 L4 20 M20 38 L24 19", width=3),
    ),
    familiarity=0.4,
    faces=True,
    named=("spiral", "feelers"),
    slips={"mirrored": 0.3},
)

_LEAF = Logo(
    shapes=shape("leaf", ORANGE, "M72 36 Q70 14 96 12 98 36 72 36"),
    word=Word("jevlu", GREEN, y=52, height=30, weight=0.17),
    familiarity=0.25,
    named=("leaf",),
)

_CREST = Logo(
    shapes=(
        *shape("shield", NAVY, "M18 8 L50 2 82 8 82 44 Q82 68 50 80 18 68 18 44 Z"),
        *shape(
            "tower",
            YELLOW,
            "M36 28 L42 28 42 34 47 34 47 28 53 28 53 34 58 34 58 28 64 28 64 40 60 43 "
            "62 64 38 64 40 43 36 40 Z",
        ),
        *shape("door", RED, "M45 64 L45 55 Q50 46 55 55 L55 64 Z"),
        *shape("stars", WHITE, star(31, 19, 7), star(50, 15, 7), star(69, 19, 7)),
    ),
    word=Word("KOSTRUN", RED, y=92, height=13),
    familiarity=0.1,
    named=("tower", "door", "stars"),
    lures={
        "old logo": Logo(
            shapes=(
                *shape("wall", NAVY, "M6 84 L6 20 26 20 26 44 74 44 74 20 94 20 94 84 Z"),
                *shape("gate", WHITE, "M40 82 L40 66 Q50 50 60 66 L60 82 Z"),
                *shape("flag", RED, "M50 44 L50 4 68 12 50 20", width=3),
            )
        ),
        "rival logo": Logo(
            shapes=(
                *shape("crown", YELLOW, "M14 70 L4 22 30 46 50 10 70 46 96 22 86 70 Z"),
                *shape("band", RED, "M14 76 L86 76 86 88 14 88 Z"),
            )
        ),
    },
    slips={"lure old logo": 0.05, "lure rival logo": 0.15},
)

# A smaller study takes the first few, so these cover every kind of logo.
LOGOS = {
    "avrulo": _FISH,
    "bozuk": _ZIGZAG,
    "cuvrik": _PEAKS,
    "dremvo": _BOAT,
    "elbrisk": _OWL,
    "fyxu": _TAG,
    "gwelp": _KEY,
    "huvvet": _SNAIL,
    "jevlu": _LEAF,
    "kostrun": _CREST,
}
