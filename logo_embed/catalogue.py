"""The table of models and their recipes. It needs only the standard library."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from logo_embed.errors import UsageError

Level = Literal["nothing", "brands", "ratings", "ranks"]  # What a model learns from.

LEVELS = get_args(Level)[:-1]  # To ask for. "ratings" turns into "ranks" where they are ranks.
RECIPES = ("tuned", "paper")
SAMPLINGS = ("brand", "relevance")
PAPER_MODELS = ("convnet", "visnet", "deeprank", "ranknet", "vae")
PRECISIONS = ("auto", "float32", "mixed_bfloat16", "mixed_float16")
LIKENESS_SIDE = 176  # In pixels, of the pictures that the pretrained network is shown.


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to train. The defaults are the paper's, or ours where it gives none."""

    side: int = 50
    crop: bool = False  # Frame each picture by its ink, and ignore colour where nobody drew in it.
    augment: float = 0  # The strength of the random warps.
    batching: Literal["shuffled", "balanced", "mined"] = "shuffled"
    relevance: bool = False  # Favour drawings rated highly, and order each brand's by rating.
    references: int = 0  # How many of a balanced batch's pictures are true logos.
    erased: int = 0  # How many have patches rubbed out.
    dropout: float = 0  # Of the tri-linear network's deep path.
    batch: int = 128
    optimiser: Literal["adam", "muon"] = "adam"
    rate: float = 0.001  # The learning rate at its peak.
    # An epoch shows as many pictures as there are training drawings. Unless the caller gives the
    # epochs, the steps are kept within these bounds, so that small studies finish learning and
    # large ones finish soon.
    epochs: int = 50
    steps: tuple[int, int] = (200, 3000)
    margin: float = 0.2
    scale: float | None = None  # For a softmax on cosines.
    smoothing: float = 0
    beta: float = 1

    @property
    def batch_size(self) -> int:
        """The pictures in a batch. Mined ones come in threes."""
        return self.batch // 3 * 3 if self.batching == "mined" else self.batch

    def steps_per_epoch(self, drawings: int) -> int:
        return max(1, round(drawings / self.batch_size))

    def count_steps(self, drawings: int, epochs: int | None) -> int:
        """The steps in so many epochs, or in the recipe's own number, kept within its bounds."""
        if epochs is not None:
            return epochs * self.steps_per_epoch(drawings)
        fewest, most = self.steps
        return min(max(self.epochs * self.steps_per_epoch(drawings), fewest), most)


@dataclass(frozen=True, kw_only=True)
class ObjectiveSpec:
    """What a network learns by."""

    model: str  # Its subclass of `objectives.Objective`, as "module:name".
    needs_brands: bool = True  # It learns by telling brands apart.
    takes_relevance: bool = False  # It learns from distances, which ratings can order.


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """Names, not Keras objects, so that the table can be read without TensorFlow."""

    network: str | None  # Its builder, as "module:name". None for the pretrained one.
    objective: ObjectiveSpec | None  # None for a model that takes no training steps.
    paper: Recipe
    tuned: Recipe
    takes_beta: bool = False  # The caller may set its recipe's.
    sampled: bool = False  # `compare` also reads it from a sample of its latent distribution.
    baseline: bool = False  # Every training is measured beside it anyway.
    most_drawings: int | None = None  # That it embeds at once.

    @property
    def pretrained(self) -> bool:
        """Whether it is the likeness model, which learns from a pretrained network's features."""
        return self.network is None

    @property
    def needs_brands(self) -> bool:
        return bool(self.objective and self.objective.needs_brands)

    @property
    def takes_relevance(self) -> bool:
        return bool(self.objective and self.objective.takes_relevance)


_BASE = "logo_embed.networks:build_base"
_TRILINEAR = "logo_embed.networks:build_trilinear"
_SOFTMAX = ObjectiveSpec(model="logo_embed.objectives:SoftmaxModel")
_TRIPLET = ObjectiveSpec(model="logo_embed.objectives:TripletModel", takes_relevance=True)
_CONTRASTIVE = ObjectiveSpec(model="logo_embed.objectives:ContrastiveModel", takes_relevance=True)
_VAE = ObjectiveSpec(model="logo_embed.objectives:VariationalAutoencoder", needs_brands=False)


_TUNED = Recipe(
    crop=True,
    augment=0.8,
    batching="balanced",
    references=8,
    erased=20,
    optimiser="muon",
    rate=0.004,
    steps=(200, 1200),
)
_TUNED_SOFTMAX = replace(_TUNED, epochs=70, rate=0.005, augment=1.3, scale=7, smoothing=0.05)
_PRETRAINED = Recipe(side=LIKENESS_SIDE, crop=True)
_MINED = Recipe(batching="mined", epochs=100)
_TUNED_VAE = replace(_TUNED, batching="shuffled", references=0, erased=0, augment=0.5, epochs=60)

# docs/benchmark.md has what each should score, and how long it should take.
MODELS = {
    "convnet": ModelSpec(network=_BASE, objective=_SOFTMAX, paper=Recipe(), tuned=_TUNED_SOFTMAX),
    "visnet": ModelSpec(
        network=_TRILINEAR,
        objective=_SOFTMAX,
        paper=Recipe(),
        tuned=replace(_TUNED_SOFTMAX, dropout=0.5, erased=24, epochs=90, scale=8, smoothing=0.1),
    ),
    "deeprank": ModelSpec(
        network=_TRILINEAR,
        objective=_TRIPLET,
        paper=_MINED,
        tuned=replace(_TUNED, margin=0.15, epochs=33),
    ),
    "ranknet": ModelSpec(
        network=_BASE,
        objective=_CONTRASTIVE,
        paper=replace(_MINED, margin=0.5),
        tuned=replace(_TUNED, margin=0.5),
    ),
    "vae": ModelSpec(
        network=_BASE,
        objective=_VAE,
        paper=Recipe(),
        tuned=replace(_TUNED_VAE, beta=0.5),
        sampled=True,
    ),
    "beta-vae": ModelSpec(
        network=_BASE,
        objective=_VAE,
        paper=Recipe(beta=4),
        tuned=replace(_TUNED_VAE, beta=4),
        takes_beta=True,
    ),
    "pixels": ModelSpec(
        network="logo_embed.networks:build_pixels",
        objective=None,
        paper=Recipe(),
        tuned=Recipe(),
        baseline=True,
        most_drawings=25_000,  # Its embeddings take 30 kB each, where a network's take 128 bytes.
    ),
    "likeness": ModelSpec(network=None, objective=None, paper=_PRETRAINED, tuned=_PRETRAINED),
}


LIKENESS = "likeness"  # The model that `score` learns for itself.
PIXELS = "pixels"  # The baseline that `train` and `compare` show.


def look_up(
    model: str, recipe: str, *, sampling: str = "brand", beta: float | None = None
) -> tuple[ModelSpec, Recipe]:
    """A model's row and one of its recipes, by their names, with the caller's changes."""
    require_choice("model", model, MODELS)
    require_choice("recipe", recipe, RECIPES)
    require_choice("sampling", sampling, SAMPLINGS)
    spec = MODELS[model]
    if sampling == "relevance" and not spec.takes_relevance:
        raise UsageError(f"--sampling relevance is only for {name_models('takes_relevance')}.")
    chosen = replace(getattr(spec, recipe), relevance=sampling == "relevance")
    if beta is None:
        return spec, chosen
    if not spec.takes_beta:
        raise UsageError(f"--beta is only for the {name_models('takes_beta')} model.")
    if not 0 < beta < math.inf:
        raise UsageError(f"Beta must be a number above 0, not {beta}.")
    return spec, replace(chosen, beta=float(beta))


def name_models(quality: str) -> str:
    """The models whose rows have a quality, such as "takes_beta", as a message lists them."""
    return " and ".join(name for name, spec in MODELS.items() if getattr(spec, quality))


def require_choice(kind: str, name: str, choices: Iterable[str]) -> None:
    """Raise UsageError unless `name` is one of the choices."""
    if name not in choices:
        raise UsageError(f'There is no {kind} "{name}". Choose from {", ".join(choices)}.')


def check_seed(seed: int) -> None:
    """Raise UsageError unless every library takes this seed."""
    if not 0 <= seed < 2**32:
        raise UsageError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")


def check_training(epochs: int | None, holdout: float, precision: str) -> None:
    """Raise UsageError for a setting that no model can train with."""
    require_choice("precision", precision, PRECISIONS)
    if epochs is not None and epochs < 1:
        raise UsageError(f"The epochs must be 1 or more, not {epochs}.")
    if not 0 <= holdout < 1:
        raise UsageError(f"The holdout is a share, from 0 up to but not 1, so not {holdout}.")
