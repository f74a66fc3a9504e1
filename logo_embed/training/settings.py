"""What the caller asks of one training. Nothing here imports TensorFlow."""

import logging
from dataclasses import dataclass

from logo_embed.catalogue import (
    LEVELS,
    Level,
    ModelSpec,
    Recipe,
    check_seed,
    check_training,
    look_up,
    name_models,
    require_choice,
)
from logo_embed.errors import UsageError
from logo_embed.study.reading import PathLike
from logo_embed.training.cluster import Cluster

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """The options of `train`, by its names. Raises UsageError for one that cannot be met."""

    model: str
    recipe: str
    seed: int
    epochs: int | None
    holdout: float
    precision: str
    sampling: str
    beta: float | None
    learn_from: Level | None
    weights: PathLike | None
    cluster: Cluster | None

    def __post_init__(self) -> None:
        spec, _ = self.look_up()
        check_seed(self.seed)
        check_training(self.epochs, self.holdout, self.precision)
        if self.learn_from is not None:
            require_choice("level", self.learn_from, LEVELS)
        if (self.learn_from or self.weights) and not spec.pretrained:
            raise UsageError(
                f"--learn-from and --weights are only for the {name_models('pretrained')} model."
            )
        if not spec.objective and self.cluster:
            raise UsageError(f"{self.model} has no steps for machines to share. Unset TF_CONFIG.")
        if not spec.objective and self.precision not in ("auto", "float32"):
            _log.warning(f"{self.model} takes no training steps, so it stays in float32.")

    def look_up(self) -> tuple[ModelSpec, Recipe]:
        return look_up(self.model, self.recipe, sampling=self.sampling, beta=self.beta)
