"""All that training changes in a model: weights, random streams, logs, the optimiser's memory.

Every replica holds the same, so a state moves freely between one device and several.
"""

import numpy as np
import tensorflow as tf

from logo_embed.errors import TrainingError
from logo_embed.objectives.objective import Objective


def read_state(model: Objective) -> bytes:
    return b"".join(copies[0].numpy().tobytes() for copies in _list_variables(model))


def write_state(model: Objective, state: bytes) -> None:
    variables = _list_variables(model)
    sizes = [copies[0].shape.num_elements() * copies[0].dtype.size for copies in variables]
    if sum(sizes) != len(state):
        raise TrainingError(
            "The checkpoint was made with other libraries, and does not fit the network. "
            "Leave out --resume to start again."
        )
    parts = np.split(np.frombuffer(state, "uint8"), np.cumsum(sizes)[:-1])
    for copies, part in zip(variables, parts, strict=True):
        for copy in copies:
            copy.assign(part.view(copy.dtype.as_numpy_dtype).reshape(copy.shape))


def _list_variables(model: Objective) -> list[tuple[tf.Variable, ...]]:
    """Each variable's copies on this machine. Using them directly involves no other machine."""
    variables = [*model.variables, *model.metrics_variables, *model.optimizer.variables]
    return [model.distribute_strategy.experimental_local_results(v.value) for v in variables]
