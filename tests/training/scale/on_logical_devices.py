"""Train on one CPU and on several, and write the results. It needs a TensorFlow that is unused."""

import sys

import numpy as np
import shallow
import tensorflow as tf

from logo_embed.networks import encoders
from logo_embed.training.devices import Devices, find_devices


def train_each_way(framed):
    two = Devices(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]))
    # Or the next strategy's collectives would clash with this one's.
    tf.distribute.MirroredStrategy._collective_key_base = 1000
    for case in shallow.CASES:
        ways = {"one": Devices.alone(), "two": two}
        if case == "mined-triplet":
            ways["four"] = find_devices()  # Shares of 31 and 32, which cut through triplets.
        for way, devices in ways.items():
            trainer = shallow.build_trainer(case, framed, devices=devices)
            losses, weights = shallow.train(trainer)
            # Both optimisers would take the same step on gradients of twice the size.
            memory = [v.numpy().ravel() for v in trainer._loop.model.optimizer.variables[1:]]
            yield f"{case} {way} memory", np.linalg.norm(np.concatenate(memory))
            yield from {f"{case} {way} losses": losses, f"{case} {way} weights": weights}.items()
    yield "described", find_devices().describe()
    yield from overflow_on_the_second(framed, two)


def overflow_on_the_second(framed, devices):
    """Only the second replica's gradients overflow, and its loss is finite."""

    @tf.custom_gradient
    def spoil(x):
        place = tf.distribute.get_replica_context().replica_id_in_sync_group
        return x, lambda gradient: tf.where(place == 1, tf.cast(np.inf, x.dtype), gradient)

    trainer = shallow.build_trainer(
        "contrastive", framed, precision="mixed_float16", devices=devices
    )
    loop = trainer._restart(0)
    stem = loop.model.network.get_layer("stem_conv")
    stem.activation = spoil

    def read_copies():
        copies = [devices.strategy.experimental_local_results(w.value) for w in loop.model.weights]
        return np.concatenate([np.ravel(copy) for each in copies for copy in each])

    yield "before", read_copies()
    yield "skipped", loop.take_step((framed.pictures, framed.brands))["skipped"]
    yield "after", read_copies()


if __name__ == "__main__":
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_visible_devices([], "GPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 4)
    encoders._apply_deep = shallow.apply_one_block
    np.savez(sys.argv[2], **dict(train_each_way(shallow.frame(sys.argv[1]))))
