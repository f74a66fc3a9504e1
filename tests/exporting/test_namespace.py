import numpy as np
import pytest
import tensorflow as tf
from pictures.test_backdrops import EDGES, PINK, as_batch, edged, lettered, page, scanned

from logo_embed.exporting.namespace import TENSORS
from logo_embed.pictures.framing import Framing, frame


@pytest.mark.parametrize("crop", [True, False])
def test_tensorflow_frames_each_alike(crop):
    def served(batch):
        return frame(batch, Framing(crop=crop), TENSORS)

    graph = tf.function(served, [tf.TensorSpec((1, None, None, 3), tf.uint8)], autograph=False)
    pictures = [
        scanned(page(0.2, (50, 50))),
        edged(page(), EDGES["border"]),
        lettered(PINK, "black"),
        np.zeros((1, 1)),
    ]
    for batch in map(as_batch, pictures):
        colour = np.broadcast_to(batch, (*batch.shape[:3], 3))
        np.testing.assert_allclose(graph(colour), frame(batch, Framing(crop=crop)), atol=1)
