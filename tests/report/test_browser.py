"""The page in headless Chromium, inside a frame, since a window cannot be as narrow as a phone."""

import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from made_up_recall import make_up_recall, remember
from PIL import Image

from logo_embed.analysis.scores import summarise
from logo_embed.report.score_files import write_results
from logo_embed.study.records import Rating

pytestmark = pytest.mark.slow

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --hide-scrollbars "
    "--force-device-scale-factor=1 --window-size=1300,800 --dump-dom"
)
PROBE = """<body style="margin:0"><iframe src="report.html" style="border:0;height:600px;width:%dpx"
></iframe><pre></pre><script>onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const best = page.querySelector("#brand-1 .gallery .tile");
  for (const details of all("details")) details.open = true;
  best.scrollIntoView();
  document.querySelector("pre").textContent = JSON.stringify({
    width: page.documentElement.scrollWidth,
    requests: frames[0].performance.getEntriesByType("resource").length + all("script").length,
    lost: all("a").filter((a) => !page.querySelector(a.getAttribute("href"))).length,
    sections: all("section").map((section) => section.id),
    tiles: all(".gallery .tile").length,
    text: page.body.innerText,
    best: {title: best.title, ...best.getBoundingClientRect().toJSON()},
  });
}</script>"""


@pytest.fixture(scope="session")
def chromium():
    if path := shutil.which("chromium") or shutil.which("chromium-browser"):
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        return [path, *FLAGS.split(), *(["--no-sandbox"] if as_root else [])]
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up("Chromium is not on the PATH")


def crowd(row, drawing):
    """Long names, many groups and a second rater: all that could widen the page."""
    second = Rating(value=drawing.rating + row % 3)
    return {
        "extras": {"group": "Unbroken" * 8 + str(row % 6)},
        "ratings": (*drawing.ratings, second),
    }


@pytest.mark.parametrize("width", [320, 1280])
def test_the_page_opens_offline_and_fits(grade, chromium, tmp_path, width):
    grades = grade(edit=crowd, on_rating_scale=True)
    logos = (remember("Unbroken" * 8, "part 2", side=48),) * len(grades.framed.references)
    recall = make_up_recall(grades, logos=logos, rng=np.random.default_rng(0))
    write_results(summarise(grades, recall, by="group"), tmp_path)
    probe, shot = tmp_path / "probe.html", tmp_path / "shot.png"
    probe.write_text(PROBE % width)

    files = [f"--user-data-dir={tmp_path / 'profile'}", f"--screenshot={shot}", probe.as_uri()]
    shown = subprocess.run([*chromium, *files], capture_output=True, check=True, timeout=120)

    seen = json.loads(html.unescape(re.search("<pre>(.*)</pre>", shown.stdout.decode())[1]))
    assert (seen["width"], seen["requests"], seen["lost"]) == (width, 0, 0)
    assert " ".join(seen["sections"]) == (
        "findings ranking groups brands agreement disputes mistakes method"
    )
    assert seen["tiles"] == np.count_nonzero(~grades.framed.blank)
    assert seen["text"].startswith("Simulated.")
    for words in ("copying condition", "Ink alone", "One rater", "Chance", grades.method):
        assert words in seen["text"]

    # What is painted in a tile is nearer to the drawing that it names than to any other.
    box = [round(seen["best"][side]) for side in ("left", "top", "right", "bottom")]
    painted = np.asarray(Image.open(shot).convert("RGB").crop(box).resize((48, 48)), float)
    nearest = np.abs(grades.framed.pictures - painted).sum(axis=(1, 2, 3)).argmin()
    assert seen["best"]["title"].startswith(f"Drawing {nearest + 1},")
