from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parents[1] / "notebooks"
# Every cell runs as it is written, on a part of the built-in study and with small networks.
SHRINK = """
from functools import partial
from pathlib import Path
import shallow
from logo_embed.likeness import weights
from logo_embed.simulated import writing
shallow.one_block().start()
weights._download = lambda: Path({weights!r})
writing.write_study = partial(writing.write_study, participants=20)
"""


@pytest.mark.parametrize("name", ["the-paper", "your-study"])
def test_it_runs_and_shows_pictures_and_a_report(name, stand_in_weights, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    for variable in ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    notebook.cells.insert(
        0, nbformat.v4.new_code_cell(SHRINK.format(weights=str(stand_in_weights)))
    )

    NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)

    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("image/png" in data for data in shown)
    assert any("Simulated." in data.get("text/html", "") for data in shown)
