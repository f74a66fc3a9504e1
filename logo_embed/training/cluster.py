"""The machines that train together, as the TF_CONFIG variable lists them."""

import json
import os
import re
from dataclasses import dataclass

from logo_embed.errors import UsageError

_JOBS = ("chief", "worker")  # In the order that TensorFlow numbers their machines.
_EXAMPLE = '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'


@dataclass(frozen=True)
class Cluster:
    """Every machine's address, and this one's place among them. The first one saves."""

    addresses: tuple[str, ...]
    place: int


def read_cluster() -> Cluster | None:
    """None unless TF_CONFIG names several machines. Raises UsageError if it is wrong.

    TensorFlow would answer most mistakes by waiting for ever, or by training alone.
    """
    try:
        return _parse(os.environ.get("TF_CONFIG", "").strip() or "{}")
    except ValueError as error:
        raise UsageError(f"TF_CONFIG: {error}. Unset it, or write it like {_EXAMPLE}") from error


def _parse(text: str) -> Cluster | None:
    try:
        config = json.loads(text)
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from error
    if config == {}:
        return None
    jobs = config.get("cluster") if isinstance(config, dict) else None
    if not jobs or not isinstance(jobs, dict) or not all(type(j) is list for j in jobs.values()):
        raise ValueError('it has no "cluster" with lists of addresses')
    for job in jobs.keys() - _JOBS:
        raise ValueError(f'the cluster has a "{job}", but only a "chief" and "worker"s can train')
    chiefs = jobs.get("chief", [])
    if len(chiefs) > 1:
        raise ValueError('the cluster has more than one "chief"')
    addresses = (*chiefs, *jobs.get("worker", []))
    for address in addresses:
        port = re.fullmatch(r"[^\s/]+:([0-9]+)", address) if isinstance(address, str) else None
        if not port or not 0 < int(port[1]) < 2**16:
            raise ValueError(f"the address {json.dumps(address)} is not a host and a port")
        if addresses.count(address) > 1:
            raise ValueError(f"the address {address} is listed twice")
    task = config.get("task")
    if not isinstance(task, dict) or task.get("type") not in _JOBS:
        raise ValueError('it has no "task" of the type "chief" or "worker"')
    job, index = task["type"], task.get("index")
    if type(index) is not int or not 0 <= index < len(jobs.get(job, [])):
        raise ValueError(f"the cluster has no {job} with the index {json.dumps(index)}, from 0")
    place = index if job == "chief" else len(chiefs) + index
    return Cluster(addresses, place) if len(addresses) > 1 else None
