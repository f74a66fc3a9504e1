"""One function for each command. TensorFlow is imported only by those that train."""

from logo_embed.api.embedding import Embedded, embed
from logo_embed.api.evaluating import evaluate
from logo_embed.api.scoring import score
from logo_embed.api.studies import example
from logo_embed.api.training import Trained, train
from logo_embed.grading.evaluation import Evaluation, Figures
from logo_embed.grading.scores import Scores

__all__ = [
    "Embedded",
    "Evaluation",
    "Figures",
    "Scores",
    "Trained",
    "embed",
    "evaluate",
    "example",
    "score",
    "train",
]
