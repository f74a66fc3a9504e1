"""One function for each command. TensorFlow is imported only by those that train."""

from logo_embed.api.embedding import Embedded, embed
from logo_embed.api.evaluating import Evaluation, evaluate
from logo_embed.api.figures import Figures
from logo_embed.api.studies import example
from logo_embed.api.training import Trained, train

__all__ = [
    "Embedded",
    "Evaluation",
    "Figures",
    "Trained",
    "embed",
    "evaluate",
    "example",
    "train",
]
