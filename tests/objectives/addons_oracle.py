"""Run in TensorFlow Addons' own environment: its losses and gradients for the batches given.

usage: oracle.py BATCHES.json ANSWERS.json
"""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa
from tensorflow_addons.losses.metric_learning import pairwise_distance


def contrastive(brands, points, margin):
    pairs = np.stack(np.triu_indices(len(brands), 1), axis=1)
    same = brands[pairs[:, 0]] == brands[pairs[:, 1]]
    distances = tf.gather_nd(pairwise_distance(points), pairs)
    return tf.reduce_mean(tfa.losses.contrastive_loss(same.astype("float32"), distances, margin))


LOSSES = {
    "triplet": lambda *batch: tfa.losses.triplet_semihard_loss(*batch, "L2"),
    "squared triplet": lambda *batch: tfa.losses.triplet_semihard_loss(*batch, "squared-L2"),
    "contrastive": contrastive,
}


def answer(loss, brands, points, margin):
    variable = tf.Variable(points, dtype=tf.float32)
    with tf.GradientTape() as tape:
        value = loss(np.array(brands), variable, margin)
    return float(value), tf.convert_to_tensor(tape.gradient(value, variable)).numpy().tolist()


tf.config.run_functions_eagerly(True)
batches = json.loads(Path(sys.argv[1]).read_text())
answers = {name: [answer(loss, *batch) for batch in batches] for name, loss in LOSSES.items()}
Path(sys.argv[2]).write_text(json.dumps(answers))
