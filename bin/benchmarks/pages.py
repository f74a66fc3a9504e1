"""`collect` and `rate` on loopback: how soon they are ready, save, and show the next drawing."""

import base64
import http.client
import io
import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from benchmarks.bench import PRODUCT, Bench, Row
from logo_embed.simulated import LOGOS, draw_by_hand, render
from logo_embed.study.reading import read_study
from logo_embed.study.received import Entry, Inbox
from logo_embed.study.updating import update_tables

_PEOPLE, _RATINGS = 100, 100
_PAUSE = 6  # The most seconds between one person's drawings. Real ones take ten times as long.
_TIME_KEY = """() => new Promise((done) => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => done((performance.now() - start) / 1000));
  }).observe(document.getElementById("drawing"), {childList: true});
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "4", bubbles: true}));
})"""


def measure_pages(bench: Bench) -> Iterator[Row]:
    pictures = {brand: _draw(brand) for brand in LOGOS}
    for seed in bench.seeds:
        for held in (0, 20_000):
            root = _write_study(bench.scratch / f"pages-{held}", pictures, held)
            with _serving("collect", root) as (link, ready):
                spread = _send(link, pictures, np.random.default_rng(seed), together=False)
                together = _send(link, pictures, np.random.default_rng(seed), together=True)
            lost = held + len(spread) + len(together) - len(read_study(root).drawings)
            figures = {
                "ready": ready,
                "95% within": np.quantile(spread, 0.95),
                "slowest": max(spread),
            }
            burst = {"95%, all in one instant": np.quantile(together, 0.95)}
            yield f"collect, {held:,} before", figures | burst | {"lost": lost}
            with _serving("rate", root) as (link, ready):
                waits = _rate(link)
            figures = {
                "ready": ready,
                "95% within": np.quantile(waits, 0.95),
                "slowest": max(waits),
            }
            yield f"rate, {held:,} before", figures


def _draw(brand: str) -> bytes:
    rng, stream = np.random.default_rng(0), io.BytesIO()
    picture = draw_by_hand(LOGOS[brand].parts, rng, steadiness=0.7, pen=3, span=0.9)
    picture.convert("RGBA").resize((448, 448)).save(stream, "PNG")
    return stream.getvalue()


def _write_study(root: Path, pictures: dict[str, bytes], held: int) -> Path:
    """As `collect` would have left it."""
    shutil.rmtree(root, ignore_errors=True)
    (root / "references").mkdir(parents=True)
    for brand, logo in LOGOS.items():
        render(logo.parts).save(root / f"references/{brand}.png")
        (root / "drawings" / brand).mkdir(parents=True)
    with closing(Inbox(root)) as inbox:
        for name in (f"p{number}" for number in range(held // len(LOGOS))):
            inbox.admit(name, "participant", 0)
            entries = []
            for order, brand in enumerate(LOGOS, 1):
                (root / (file := f"drawings/{brand}/{name}.png")).write_bytes(pictures[brand])
                cells = {"participant": name, "brand": brand, "seconds": "30", "order": str(order)}
                entries.append(Entry(name, "drawing", brand, cells | {"file": file}))
            inbox.add(*entries)
    update_tables(root)
    os.sync()  # Or the first saves would wait for all this to reach the disk.
    return root


@contextmanager
def _serving(command: str, root: Path) -> Iterator[tuple[str, float]]:
    """Its link, and the seconds from its start until it has sent its page."""
    start, words = time.perf_counter(), [str(PRODUCT), command, "--data", str(root), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = next(line.strip() for line in process.stdout or () if "http://" in line)
            with closing(http.client.HTTPConnection(urlsplit(link).netloc)) as connection:
                connection.request("GET", urlsplit(link).path)
                connection.getresponse().read()
            yield link, time.perf_counter() - start
        finally:
            process.terminate()


def _send(
    link: str, pictures: dict[str, bytes], rng: np.random.Generator, *, together: bool
) -> list[float]:
    """The seconds that each save took. `together`, everyone sends one drawing at one instant."""
    encoded = {brand: base64.b64encode(png).decode() for brand, png in pictures.items()}
    gate, address = threading.Barrier(_PEOPLE), urlsplit(link)

    def take_part(pauses: np.ndarray) -> list[float]:
        with closing(http.client.HTTPConnection(address.netloc)) as connection:

            def ask(path: str, body: object = None, token: str = "") -> Any:
                headers = {"Content-Type": "application/json", "X-Token": token}
                content = json.dumps(body).encode() if body else None
                connection.request("POST" if body else "GET", address.path + path, content, headers)
                return json.load(connection.getresponse())

            token = ask("begin", {"nonce": f"{together}{pauses[0]:.16f}"})["token"]
            step, waits = ask("step", token=token), []
            gate.wait()
            for pause in [0] if together else pauses:
                time.sleep(pause)
                attempt = step | {"seconds": pause, "picture": encoded[step["brand"]]}
                start = time.perf_counter()
                step = ask("attempt", attempt, token)
                waits.append(time.perf_counter() - start)
            return waits

    with ThreadPoolExecutor(_PEOPLE) as pool:
        everyone = pool.map(take_part, rng.uniform(0, _PAUSE, (_PEOPLE, len(LOGOS))))
        return [wait for waits in everyone for wait in waits]


def _rate(link: str) -> list[float]:
    """In Chromium, from each key to the frame that has the next drawing."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        page.get_by_label("Your name").fill("benchmark")
        page.keyboard.press("Enter")
        page.wait_for_selector("#drawing img")
        waits = []
        for _ in range(_RATINGS):
            page.wait_for_timeout(300)
            waits.append(page.evaluate(_TIME_KEY))
        return waits
