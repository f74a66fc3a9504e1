"""Bring a study's tables up to date while a page is served. Run as a script, it does so once."""

import os
import subprocess
import sys
from pathlib import Path

from logo_embed.errors import LogoEmbedError, StudyError
from logo_embed.study.folders import list_tables
from logo_embed.study.received import RECEIVED
from logo_embed.study.updating import update_tables

_WORTH_A_PROCESS = 300_000  # Bytes. Reading more would keep Python's lock from people's saves.
_LATER = 75  # The exit status for "try again".


def file_received(root: Path) -> bool:
    """As `update_tables`: False if it is another's turn. It raises to say why a table must wait."""
    largest = max(path.stat().st_size for path in (root / RECEIVED, *list_tables(root)))
    if largest < _WORTH_A_PROCESS:
        return update_tables(root)
    # In a session of its own or, on Windows, a group, so that Ctrl-C lets it finish.
    group = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, str(root)]
    ended = subprocess.run(
        command, capture_output=True, start_new_session=True, creationflags=group, check=False
    )
    if ended.returncode not in (0, _LATER):
        raise StudyError(ended.stderr.decode(errors="replace").strip() or "It was stopped.")
    return not ended.returncode


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)
    try:
        sys.exit(0 if update_tables(Path(sys.argv[1])) else _LATER)
    except (LogoEmbedError, OSError) as error:
        sys.exit(str(error))
