"""`collect`, through its server."""

import base64
import errno
import io
import json
import logging
import os
import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from editing import read_rows
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image, ImageDraw, PngImagePlugin
from visitors import BRANDS, QUESTIONS, Visitor, doodle, encode, fetch, write_logos

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.files import locked
from logo_embed.study.reading import read_study


@pytest.fixture
def root(tmp_path):
    return write_logos(tmp_path / "study")


@pytest.fixture
def site(root):
    with api.collect(data=root, port=0) as site:
        yield site


@contextmanager
def command(*words):
    """Gives the process, and its two links."""
    program = Path(sys.executable).with_name("logo-embed")
    with subprocess.Popen(
        [program, *map(str, words)], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            lines = (line.strip() for line in process.stdout if "http://" in line)
            yield process, next(lines), next(lines)
        finally:
            process.kill()


def holders_of(text, root):
    """The files with this in their names or their bytes."""
    files = (path for path in root.rglob("*") if path.is_file())
    found = (p for p in files if text in p.name or text.encode() in p.read_bytes())
    return {path.relative_to(root).as_posix() for path in found}


def test_drawings_become_files_and_rows(tmp_path):
    root = write_logos(tmp_path, QUESTIONS)
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link)
        person.ask("replies", 422, replies={"Age": "7"})
        person.ask("replies", replies={"Age": "3.4e1"})
        drawn = person.draw(replies={"use": "Yes"})["brand"]
        forgotten = person.draw(picture=None, seconds=3)["brand"]
        blank = person.draw(picture=encode(Image.new("RGBA", (99, 99))))["brand"]

    checked = api.check(data=root)
    attempts = {each.brand: each for each in checked.study.drawings}
    assert (checked.problems, checked.study.cautions) == ((), ())
    assert attempts[drawn].file == f"drawings/{drawn}/{person.name}.png"
    assert attempts[drawn].extras == {"seconds": "12", "order": "1", "age": "34", "use": "Yes"}
    assert attempts[forgotten].extras == {"seconds": "3", "order": "2", "age": "34"}
    assert (attempts[forgotten].file, attempts[blank].file) == (None, None)
    assert [row["participant"] for row in read_rows(root / "ratings.csv")] == [person.name] * 3


def test_each_person_has_an_order_of_their_own(site):
    firsts = [Visitor(site.link).ask("step")["brand"] for _ in range(60)]

    assert set(firsts) == set(BRANDS)


def test_sending_twice_stores_once(root, site):
    person = Visitor(site.link)
    sent = {"task": "drawing", "brand": person.ask("step")["brand"], "seconds": 1}

    with ThreadPoolExecutor(8) as pool:
        steps = list(pool.map(lambda _: person.ask("attempt", **sent, picture=doodle()), range(8)))
    first = {path: path.read_bytes() for path in (root / "drawings").rglob("*.*")}
    person.ask("attempt", **sent, picture=doodle())
    site.close()

    assert {step["number"] for step in steps} == {2}
    assert {path: path.read_bytes() for path in (root / "drawings").rglob("*.*")} == first
    assert len(first) == len(read_rows(root / "ratings.csv")) == 1


def test_a_drawing_is_kept_though_the_brands_changed_while_it_was_made(root):
    (root / "references/bozuk.png").rename(root / "bozuk.png")
    with api.collect(data=root, port=0) as site:
        people = [Visitor(site.link) for _ in range(12)]
        asked = [person.ask("step")["brand"] for person in people]
    (root / "bozuk.png").rename(root / "references/bozuk.png")
    with api.collect(data=root, port=0) as site:
        for person, brand in zip(people, asked, strict=True):
            person.link = site.link
            person.draw(brand=brand)

    assert sorted(each.brand for each in read_study(root).drawings) == sorted(asked)


def test_a_drawing_takes_the_place_of_a_blank_from_another_device(root):
    with api.collect(data=root, port=0) as site:
        blank = Visitor(site.link, "5f3a").draw(picture=None)
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link, "5f3a")
        for sent in (blank | {"picture": doodle()}, blank):
            assert person.ask("attempt", **sent)["number"] == 2

    assert [bool(row["file"]) for row in read_rows(root / "ratings.csv")] == [True]


def test_a_renamed_brand_is_not_asked_again_and_is_erased_too(root):
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link).finish()
    for old in ("references/bozuk.png", "drawings/bozuk"):
        (root / old).rename(root / old.replace("bozuk", "Boz Inc"))
    (table := root / "ratings.csv").write_text(table.read_text().replace("bozuk", "Boz Inc"))
    with api.collect(data=root, port=0) as site:
        person.link = site.link
        assert person.ask("step")["task"] == "done"
        fetch(f"{site.private_link}erase", {"name": person.name})

    assert holders_of(person.name, root) == {".received/received.sqlite"}


def test_500_pages_stay_connected_under_the_limit_that_macos_starts_with(root):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, before)
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, before[1]))
        with api.collect(data=root, port=0) as site:
            link = urlsplit(site.link)
            for _ in range(500):
                page = stack.enter_context(closing(HTTPConnection(link.netloc, timeout=10)))
                page.connect()
            page.request("GET", link.path)
            assert page.getresponse().status == 200

        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 256


def test_rows_whose_people_were_renamed_in_the_table_are_not_doubled(root):
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link)
        for picture in (None, doodle(), None):
            person.draw(picture=picture)
    with api.rate(data=root, port=0) as site:
        (rater := Visitor(site.link, "Ann")).rate()
    text = (table := root / "ratings.csv").read_text()
    table.write_text(text.replace(f",{person.name}", ",P01").replace(rater.name, "Ann"))
    with api.rate(data=root, port=0) as site:
        (second := Visitor(site.link, "Bob")).rate()

    drawings = read_study(root).drawings
    assert [each.participant for each in drawings] == ["P01"] * 3
    assert [r.rater for each in drawings for r in each.ratings] == ["Ann", second.name]


def test_a_logo_is_shown_only_after_all_are_drawn_from_memory(tmp_path):
    root = write_logos(tmp_path, 'copying = true\ncompletion_code = "SECRET"')
    with api.collect(data=root, port=0) as site:
        person, seen = Visitor(site.link), [fetch(site.link)[1].decode()]
        for _ in BRANDS:
            seen.append(json.dumps(person.ask("step")))
            person.draw(task="copy", status=409)
            person.draw()
        copying = person.ask("step")
        assert not (root / "copies").exists()
        assert person.finish().ask("step")["code"] == "SECRET"
        time.sleep(1)

    assert not any("data:image" in text or "SECRET" in text for text in seen)
    assert copying["logo"].startswith("data:image/jpeg")
    study = read_study(root)
    assert [(copy.brand, copy.participant) for copy in study.copies] == [
        (b, person.name) for b in BRANDS
    ]
    assert len(study.drawings) == len(read_rows(root / "copies/seconds.csv")) == 3


def test_an_identifier_is_kept_apart_and_carries_on_anywhere(root, site):
    first = Visitor(site.link, "5F3A99c1")
    first.draw()
    again, other = Visitor(site.link, "5f3a99c1"), Visitor(site.link, "77")
    assert (again.ask("step")["number"], other.ask("step")["number"]) == (2, 1)
    site.close()

    assert holders_of("5F3A99c1", root) == {"private/people.sqlite", "private/identifiers.csv"}
    assert read_rows(root / "private/identifiers.csv")[0]["pseudonym"] == first.name
    assert not holders_of("127.0.0.1", root)


@pytest.mark.parametrize(
    ("query", "identifier"),
    [
        ("PROLIFIC_PID=5f3a&STUDY_ID=1", "5f3a"),
        ("workerid=A1", "A1"),
        ("id={{%25PROLIFIC_PID%25}}", ""),
    ],
)
def test_the_link_may_hold_an_identifier(site, query, identifier):
    assert f'IDENTIFIER = "{identifier}"' in fetch(f"{site.link}?{query}")[1].decode()


def test_a_participant_opens_nothing_else(site):
    person, other = Visitor(site.link), Visitor(site.link)
    origin, key = re.fullmatch("(.*)/collect/(.*)/", site.link).groups()
    brand = other.draw()["brand"]
    paths = (
        *("/", "/collect/", f"/collect/private/{key}/", f"/rate/{key}/", f"/collect/{key[:-1]}/"),
        *(f"/collect/{key}/{end}" for end in ("picture", f"../../references/{brand}.png")),
    )

    assert {fetch(origin + path)[0] for path in paths} == {404}
    assert fetch(f"{site.link}erase", {"name": other.name})[0] == 404
    person.token = f"{other.name}.{person.token.partition('.')[2]}"
    person.ask("step", 401)
    assert fetch(f"{site.private_link}picture?file=private/collect-secret.key")[0] == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_another_site_cannot_post(site, headers, status):
    assert fetch(f"{site.link}begin", {"nonce": "x" * 16}, headers)[0] == status
    assert fetch(f"{site.private_link}erase", {"name": "x"}, headers)[0] == status


def test_an_upload_is_saved_afresh_or_refused(root, site):
    person, note = Visitor(site.link), PngImagePlugin.PngInfo()
    note.add_text("Author", "Secret Name")
    picture = Image.new("RGBA", (64, 64))
    ImageDraw.Draw(picture).ellipse((8, 8, 50, 50), "blue")
    wrong = encode(picture.convert("RGB"), "JPEG"), encode(Image.new("1", (1025, 9))), "AAAA", "%"
    for each in (*wrong, encode(picture)[:120]):
        person.draw(picture=each, status=400)
    with suppress(OSError):  # The server may hang up before it has all been sent.
        assert fetch(f"{site.link}attempt", b" " * 3_000_001)[0] == 413
    assert not list((root / "drawings").rglob("*.*"))

    content = base64.b64decode(encode(picture, pnginfo=note)) + b"<script>"
    person.draw(picture=base64.b64encode(content).decode())

    (saved,) = (root / "drawings").rglob("*.png")
    assert not holders_of("Secret Name", root) | holders_of("<script>", root)
    assert Image.open(io.BytesIO(saved.read_bytes())).getpixel((50, 50)) == (0, 0, 255)


def test_a_flood_from_one_person_stops_no_other(site, monkeypatch):
    monkeypatch.setattr("logo_embed.web.collecting.UPLOADS", "2 per minute")
    flooder, other = Visitor(site.link), Visitor(site.link)

    for status in (400, 400, 429):
        flooder.draw(picture="AAAA", status=status)
    other.draw()


def test_no_canvas_is_unreadable_or_taken_for_a_desk(root, site):
    rng = np.random.default_rng(0)
    for number in range(12):
        picture = Image.new(
            "RGB", (448, 448), ("black", "#1560e0", "#8c8c8c", "#ffd900")[number % 4]
        )
        for _ in range(number // 4 * 20):
            colour = tuple(rng.integers(0, 256, 3).tolist())
            ImageDraw.Draw(picture).line(rng.integers(0, 448, 12).tolist(), colour, 17)
        Visitor(site.link).draw(picture=encode(picture))

    checked = api.check(data=root)

    assert (checked.problems, checked.blank, checked.study.lifted) == ((), (), [])


@given(st.lists(st.text(max_size=40), min_size=2, max_size=2))
@example(["=1+1", "Response ID"])
@example(['{"ImportId":"x"}', '"a",\r\nb;c'])
@settings(max_examples=8)
def test_what_people_type_stays_text(tmp_path_factory, texts):
    root = write_logos(tmp_path_factory.mktemp("text"), '[[question]]\ncolumn="job"\ntext="Job?"')
    with api.collect(data=root, port=0) as site:
        for place, text in enumerate(texts):
            person = Visitor(site.link, f"<i>{place}{text}")
            person.ask("replies", replies={"job": text})
            person.draw()
        assert fetch(site.private_link)[1].count(b"&lt;i&gt;") == 4

    rows = read_rows(root / "ratings.csv")
    assert len(read_study(root).drawings) == len(rows) == 2
    assert not any(re.match(r"[=+@]|-\D", row["job"]) for row in rows)


def test_a_full_disk_is_told_and_the_drawing_can_be_sent_again(root, site, monkeypatch):
    def fill(path, content):
        path.write_bytes(content[:9])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    person = Visitor(site.link)
    with monkeypatch.context() as patch:
        patch.setattr("logo_embed.web.collecting.write_durably", fill)
        sent = person.draw(status=507)
    assert not list((root / "drawings").rglob("*.*"))

    assert person.ask("attempt", **sent | {"status": 200})["number"] == 2
    assert len(read_study(root).drawings) == 1


@pytest.mark.slow
def test_what_was_acknowledged_survives_a_kill(root):
    saved = []

    def draw_on(link):
        with suppress(OSError, AssertionError, ValueError, HTTPException):
            while person := Visitor(link):
                saved.extend((person.name, person.draw()["brand"]) for _ in BRANDS)

    with command("collect", "--data", root, "--port", 0) as (process, link, _):
        early = Visitor(link)
        early.draw()
        with ThreadPoolExecutor(4) as pool:
            for _ in range(4):
                pool.submit(draw_on, link)
            while len(saved) < 60:
                assert not api.check(data=root).problems
            process.kill()
    study = read_study(root)
    assert {(each.participant, each.brand) for each in study.drawings} >= set(saved)
    assert all(each.participant for each in study.drawings)

    port = re.search(r":(\d+)/", link)[1]
    with command("collect", "--data", root, "--port", port) as (process, again, _):
        assert (again, early.ask("step")["number"]) == (link, 2)
        assert "tensorflow" not in Path(f"/proc/{process.pid}/maps").read_text()
        early.draw()
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    files = sorted(path.relative_to(root).as_posix() for path in (root / "drawings").rglob("*.*"))
    assert sorted(row["file"] for row in read_rows(root / "ratings.csv")) == files


def test_a_picture_that_a_kill_left_beside_its_row_is_put_in_place(root):
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link)
        folder = root / "drawings" / person.draw()["brand"]
    (root / "ratings.csv").unlink()
    (folder / f"{person.name}.png").rename(folder / f".{person.name}.arriving")
    (folder / ".pnobody.arriving").write_bytes(b"half")

    api.collect(data=root, port=0).close()

    assert [path.name for path in folder.iterdir()] == [f"{person.name}.png"]
    assert len(read_rows(root / "ratings.csv")) == 1


def test_a_table_that_is_open_and_then_saved_over_loses_nothing(root):
    table = root / "ratings.csv"
    with api.collect(data=root, port=0) as site:
        Visitor(site.link).finish()
    opened = table.read_text()
    (root / "~$ratings.csv").touch()
    with api.collect(data=root, port=0) as site:
        Visitor(site.link).finish()
    assert table.read_text() == opened
    assert len({each.participant for each in read_study(root).drawings}) == 2

    (root / "~$ratings.csv").unlink()
    with api.collect(data=root, port=0) as site:
        Visitor(site.link).draw(picture=None)
    edited = opened.replace(",,", ",6,", 1).replace(",", ";").replace("\n", "\r\n")
    table.write_bytes(edited.encode("utf-8-sig"))
    before = read_study(root)
    api.collect(data=root, port=0).close()

    assert before.drawings == read_study(root).drawings
    assert [each.rating for each in before.drawings if each.ratings] == [6]
    assert len(before.drawings) == table.read_text().count("\n") - 1 == 7
    assert "Rows (4)" in before.cautions[0].message
    assert not read_study(root).cautions


def test_a_large_study_is_filed_by_another_process(root, monkeypatch, caplog):
    monkeypatch.setattr("logo_embed.web.filing._WORTH_A_PROCESS", 0)
    monkeypatch.setattr(logging.getLogger("logo_embed"), "propagate", True)
    (root / "~$ratings.csv").touch()
    with api.collect(data=root, port=0) as site:
        Visitor(site.link).finish()
    assert "a spreadsheet has it open" in caplog.text

    (root / "~$ratings.csv").unlink()
    api.collect(data=root, port=0).close()

    assert len(read_rows(root / "ratings.csv")) == 3


def test_saves_go_on_while_an_import_has_its_turn(root, site, tmp_path):
    (scans := tmp_path / "scans").mkdir()
    (scans / "007_bozuk.png").write_bytes(base64.b64decode(doodle()))
    with ThreadPoolExecutor() as pool:
        with suppress(TimeoutError), locked(root / ".adding.lock"):
            importing = pool.submit(
                api.import_files, scans, pattern="{participant}_{brand}", data=root
            )
            Visitor(site.link).finish()
            assert not importing.done()
        assert len(importing.result().added) == 1
    site.close()

    assert len(read_rows(root / "ratings.csv")) == 4


@pytest.mark.parametrize("name", ["ratings.csv", "ratings.xlsx"])
def test_erasing_leaves_no_trace_of_someone(tmp_path, name):
    root = write_logos(tmp_path, "copying = true")
    if name.endswith("xlsx"):
        (book := Workbook()).active.append(["file", "rating"])
        book.save(root / name)
    with api.collect(data=root, port=0) as site, api.rate(data=root, port=0) as rating:
        leaver, stayer = Visitor(site.link, "LEAVER77").finish(), Visitor(site.link).finish()
        rater = Visitor(rating.link, "Ann")
        while rater.ask("step")["total"] < 6:
            time.sleep(0.1)
        while rater.rate()["hand"]:
            pass
        rating.close()
        stale = (root / name).read_bytes()

        assert fetch(f"{site.private_link}erase", {"name": leaver.name})[0] == 200
        leaver.ask("step", 401)

    assert not holders_of("LEAVER77", root)
    assert holders_of(leaver.name, root) == {".received/received.sqlite"}
    for content in ((root / name).read_bytes(), stale):
        (root / name).write_bytes(content)
        study = read_study(root)
        assert [(d.participant, d.rating) for d in study.drawings] == [(stayer.name, 4)] * 3
        assert [copy.participant for copy in study.copies] == [stayer.name] * 3
        assert any("erased" in each.message for each in study.cautions) == (content == stale)


def test_a_drawing_can_be_excluded_and_put_back(tmp_path):
    root = write_logos(tmp_path, "copying = true")
    with api.collect(data=root, port=0) as site:
        file = f"drawings/bozuk/{Visitor(site.link).finish().name}.png"
        assert file in fetch(site.private_link)[1].decode()
        assert fetch(f"{site.private_link}picture?file={file}")[1].startswith(b"\xff\xd8")

        for excluded in (True, False, True, False):
            assert (
                fetch(f"{site.private_link}exclude", {"file": file, "excluded": excluded})[0] == 200
            )
            study = read_study(root)
            assert [each.file for each in study.excluded] == [file] * excluded
            assert len(study.drawings) == len(study.copies) == 3 - excluded
    assert len(read_rows(root / "ratings.csv")) == 3


def test_a_study_of_plain_folders_stays_one(root):
    (root / "Bozuk").mkdir()
    (root / "Bozuk/1.png").write_bytes(base64.b64decode(doodle()))
    (root / "study.toml").write_text("copying = true")
    with api.collect(data=root, port=0) as site:
        person = Visitor(site.link).finish()

    files = {each.file for each in read_study(root).drawings}
    assert files == {
        "Bozuk/1.png",
        *(f"{b}/{person.name}.png" for b in ("avrulo", "Bozuk", "cuvrik")),
    }


def test_it_says_why_it_cannot_start(root, site, tmp_path, cli):
    other, port = write_logos(tmp_path / "other"), re.search(r":(\d+)/", site.link)[1]

    assert site.link.startswith("http://127.0.0.1:")
    assert "already serving" in cli("collect", "--data", root, "--port", 0, status=1).output
    assert "in use" in cli("collect", "--data", other, "--port", port, status=1).output
    assert "65535" in cli("collect", "--data", other, "--port", 70000, status=2).output
    (other / "ratings.csv").write_text("Image,Score\n")
    assert "rows cannot be added" in cli("collect", "--data", other, status=1).output
    shutil.rmtree(other / "references")
    with pytest.raises(StudyError, match="has no logos"):
        api.collect(data=other)


@pytest.mark.slow
def test_the_manuals_proxy_serves_a_public_study(root, site, tmp_path, lacking):
    if not shutil.which("caddy"):
        lacking("Caddy is not on the PATH")
    manual = (Path(__file__).parents[2] / "docs/reference/collecting.md").read_text()
    config = re.search(r"```caddyfile\n(.*?)```", manual, re.DOTALL)[1]
    with socket.create_server(("127.0.0.1", 0)) as spare:
        public = f"localhost:{spare.getsockname()[1]}"
    local = re.search("//(.*?)/", site.link)[1]
    # A certificate of its own in place of a public one, and nothing but this one port on loopback.
    options = "admin off\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n"
    options += "default_bind 127.0.0.1"
    config = config.replace("draw.example.org", public).replace("127.0.0.1:8000", local)
    config = config.replace("127.0.0.1:8001", local).replace("{\n", f"{{\n{options}\n", 1)
    (tmp_path / "Caddyfile").write_text(config)
    homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    link = site.link.replace(f"http://{local}", f"https://{public}")

    with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | homes) as proxy:
        try:
            for _ in range(100):
                with suppress(OSError):
                    authority = tmp_path / "caddy/pki/authorities/local/root.crt"
                    status, code = fetch(
                        f"{link}code",
                        context=(trust := ssl.create_default_context(cafile=authority)),
                    )
                    break
                time.sleep(0.1)
            Visitor(link, context=trust).finish()
            private = fetch(
                site.private_link.replace(f"http://{local}", f"https://{public}"), context=trust
            )
        finally:
            proxy.kill()

    assert (status, private[0]) == (200, 200)
    assert link.encode() in code
    assert len(read_study(root).drawings) == 3
