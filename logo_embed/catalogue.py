"""The table of models and their recipes. It needs only the standard library."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from logo_embed.errors import UsageError

Level = Literal["nothing", "brands", "ratings"]  # What a model learns from.

LEVELS = get_args(Level)
RECIPES = ("tuned", "paper")
PRECISIONS = ("auto", "float32", "mixed_bfloat16", "mixed_float16")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to train. The defaults are the paper's, or ours where it gives none."""

    side: int = 50
    crop: bool = False  # Frame each picture by its ink, and ignore colour where nobody drew in it.
    augment: float = 0  # The strength of the random warps.
    sampling: Literal["shuffled", "balanced", "mined"] = "shuffled"
    references: int = 0  # How many of a balanced batch's pictures are true logos.
    erased: int = 0  # How many have patches rubbed out.
    dropout: float = 0  # Of the tri-linear network's deep path.
    batch: int = 128
    optimiser: Literal["adam", "muon"] = "adam"
    rate: float = 0.001
    # An epoch shows as many pictures as there are training drawings. Unless the caller gives the
    # epochs, the steps are kept within these bounds, so that small studies finish learning and
    # large ones finish soon.
    epochs: int = 50
    steps: tuple[int, int] = (200, 3000)
    margin: float = 0.2
    scale: float | None = None  # For a softmax on cosines.
    smoothing: float = 0
    beta: float = 1


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """Names, not Keras objects, so that the table can be read without TensorFlow."""

    network: Literal["base", "trilinear", "pixels", "pretrained"]
    objective: Literal["softmax", "triplet", "contrastive", "vae"] | None
    paper: Recipe
    tuned: Recipe

    @property
    def needs_brands(self) -> bool:
        """Whether its network learns by telling brands apart."""
        return self.objective not in (None, "vae")


_TUNED = Recipe(
    crop=True,
    augment=0.8,
    sampling="balanced",
    references=8,
    erased=20,
    optimiser="muon",
    rate=0.004,
    steps=(200, 1200),
)
_TUNED_SOFTMAX = replace(_TUNED, epochs=70, rate=0.005, augment=1.3, scale=7, smoothing=0.05)
_PRETRAINED = Recipe(side=112, crop=True)
_MINED = Recipe(sampling="mined", epochs=100)

# docs/benchmark.md has what each should score, and how long it should take.
MODELS = {
    "convnet": ModelSpec(network="base", objective="softmax", paper=Recipe(), tuned=_TUNED_SOFTMAX),
    "visnet": ModelSpec(
        network="trilinear",
        objective="softmax",
        paper=Recipe(),
        tuned=replace(_TUNED_SOFTMAX, dropout=0.5, erased=24, epochs=90, scale=8, smoothing=0.1),
    ),
    "deeprank": ModelSpec(
        network="trilinear",
        objective="triplet",
        paper=_MINED,
        tuned=replace(_TUNED, margin=0.15, epochs=33),
    ),
    "ranknet": ModelSpec(
        network="base",
        objective="contrastive",
        paper=replace(_MINED, margin=0.5),
        tuned=replace(_TUNED, margin=0.5),
    ),
    "vae": ModelSpec(
        network="base",
        objective="vae",
        paper=Recipe(),
        tuned=replace(
            _TUNED, sampling="shuffled", references=0, erased=0, augment=0.5, epochs=60, beta=0.5
        ),
    ),
    "pixels": ModelSpec(network="pixels", objective=None, paper=Recipe(), tuned=Recipe()),
    "likeness": ModelSpec(
        network="pretrained", objective=None, paper=_PRETRAINED, tuned=_PRETRAINED
    ),
}


def look_up(model: str, recipe: str) -> tuple[ModelSpec, Recipe]:
    """A model's row and one of its recipes, by their names."""
    require_choice("model", model, MODELS)
    require_choice("recipe", recipe, RECIPES)
    return MODELS[model], getattr(MODELS[model], recipe)


def require_choice(kind: str, name: str, choices: Iterable[str]) -> None:
    """Raise UsageError unless `name` is one of the choices."""
    if name not in choices:
        raise UsageError(f'There is no {kind} "{name}". Choose from {", ".join(choices)}.')


def check_seed(seed: int) -> None:
    """Raise UsageError unless every library takes this seed."""
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
