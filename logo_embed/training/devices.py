"""Choose the devices to train on, and let machines that train together talk."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
import tensorflow as tf

from logo_embed.errors import LogoEmbedError, TrainingError
from logo_embed.training.cluster import Cluster
from logo_embed.training.signals import stopping_at_once

_log = logging.getLogger(__name__)

_GROUP = 1_000_003  # Names our own collectives. A strategy numbers its groups from 1.
_instances = itertools.count(1)


@dataclass(frozen=True)
class Devices:
    """A strategy, and the cluster that it spans if it has several machines."""

    strategy: tf.distribute.Strategy
    cluster: Cluster | None = None

    @classmethod
    def alone(cls) -> Devices:
        """Whichever one device TensorFlow prefers."""
        return cls(tf.distribute.get_strategy())

    @property
    def replicas(self) -> int:
        return self.strategy.num_replicas_in_sync

    @property
    def first(self) -> bool:
        """Whether this is the machine that saves."""
        return not self.cluster or self.cluster.place == 0

    def describe(self) -> str:
        """As in "the CPU", or "4 GPUs (Tesla T4) on each of 2 machines"."""
        machines = len(self.cluster.addresses) if self.cluster else 1
        count, gpus = self.replicas // machines, tf.config.get_visible_devices("GPU")
        kind = "GPU" if gpus else "CPU"
        text = f"the {kind}" if count == 1 else f"{count} {kind}s"
        if gpus and (name := tf.config.experimental.get_device_details(gpus[0]).get("device_name")):
            text += f" ({name})"
        return text if machines == 1 else f"{text} of each of {machines} machines"

    def exchange(self, message: bytes) -> list[bytes]:
        """Every machine's message, in the cluster's order. Each waits here for all the others."""
        if not self.cluster:
            return [message]
        headers = self._gather(np.array([self.cluster.place, len(message)], "int64"))
        padded = message.ljust(headers[:, 1].max() // 8 * 8 + 8)
        bodies = self._gather(np.frombuffer(padded, "int64"))
        return [bodies[row].tobytes()[: headers[row, 1]] for row in headers[:, 0].argsort()]

    def broadcast(self, message: bytes) -> bytes:
        """The first machine's message, on every machine."""
        return self.exchange(message if self.first else b"")[0]

    @contextmanager
    def sharing_failure(self) -> Iterator[None]:
        """For a block in which the first machine works alone. If it fails, all stop."""
        try:
            yield
        except (LogoEmbedError, OSError) as error:
            self.broadcast(f"The first machine stopped: {error}".encode(errors="replace"))
            raise
        if failure := self.broadcast(b""):
            raise TrainingError(failure.decode())

    @contextmanager
    def in_contact(self) -> Iterator[None]:
        """Raise TrainingError if another machine drops out."""
        lost = (tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError)
        try:
            yield
        except tf.errors.OpError as error:
            aborted = "Collective ops is aborted" in error.message
            if not self.cluster or not (aborted or isinstance(error, lost)):
                raise
            raise TrainingError(
                "Another machine in TF_CONFIG has stopped, or cannot be reached "
                f"({type(error).__name__}). Start them all again, with --resume."
            ) from error

    def _gather(self, row: np.ndarray) -> np.ndarray:
        """Not through the strategy, which fails if the machines have unlike numbers of GPUs."""
        assert self.cluster
        with tf.device("CPU:0"):
            return tf.raw_ops.CollectiveGatherV2(
                input=row[None],
                group_size=len(self.cluster.addresses),
                group_key=_GROUP,
                instance_key=next(_instances),
                ordering_token=[],
            ).numpy()


@cache  # A process can join a cluster only once.
def find_devices(cluster: Cluster | None = None) -> Devices:
    """All the GPUs, or else the CPU, of this machine and of any others in the cluster."""
    if cluster:
        return Devices(_join(cluster), cluster)
    found = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
    if len(found) == 1:
        return Devices.alone()
    return Devices(tf.distribute.MirroredStrategy([device.name for device in found]))


def _join(cluster: Cluster) -> tf.distribute.Strategy:
    own = cluster.addresses[cluster.place]
    others = ", ".join(address for address in cluster.addresses if address != own)
    _log.info(f"This is {own} in TF_CONFIG. Waiting for {others}.")
    try:
        with stopping_at_once():
            return tf.distribute.MultiWorkerMirroredStrategy()
    except RuntimeError as error:
        raise TrainingError(
            "TF_CONFIG: TensorFlow has already run in this process, and can no longer join a "
            "cluster. Call train before anything else that uses it."
        ) from error
    except tf.errors.OpError as error:
        raise TrainingError(
            f"TF_CONFIG: {own} could not join the others ({error.message.splitlines()[0]}). Check "
            "that its port is free, and that all list the same cluster, each with its own index."
        ) from error
