"""One of two workers: run each of its commands in turn, and write down how they ended."""

import json
import os
import signal
import sys
from pathlib import Path

import shallow
from click.testing import CliRunner

from logo_embed.cli import main
from logo_embed.networks import encoders
from logo_embed.training.batches import Batches


def draw_or_die(batches, step, order, draw=Batches.draw):
    if (batches.seed, step, index) == (9, 1, 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return draw(batches, step, order)


if __name__ == "__main__":
    folder, index = Path(sys.argv[1]), int(sys.argv[2])
    cluster = {"worker": ["localhost:2222", "localhost:2223"]}
    task = {"type": "worker", "index": index}
    os.environ["TF_CONFIG"] = json.dumps({"cluster": cluster, "task": task})
    encoders._apply_deep, Batches.draw = shallow.apply_one_block, draw_or_die
    for name, commands in json.loads((folder / "commands.json").read_text()).items():
        result = CliRunner().invoke(main, commands[index], catch_exceptions=False)
        ending = {"status": result.exit_code, "out": result.stdout, "err": result.stderr}
        (folder / f"{name}-{index}.json").write_text(json.dumps(ending))
