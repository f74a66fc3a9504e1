"""Both pages in headless Chromium, from a folder of logos to a report."""

import re
import shutil
from contextlib import contextmanager

import numpy as np
import pytest
from editing import read_rows
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from visitors import QUESTIONS, Visitor, write_logos

from logo_embed import api
from logo_embed.study.reading import read_study

pytestmark = pytest.mark.slow

SETTINGS = f'copying = true\ncompletion_code = "C0DE"\n[rating]\nerrors = true\n{QUESTIONS}'
DIAMOND = (0.2, 0.5), (0.5, 0.2), (0.8, 0.5), (0.5, 0.8), (0.2, 0.5)
WHITE, BLUE, ORANGE = [255, 255, 255], [21, 96, 224], [255, 138, 0]


@pytest.fixture(scope="module")
def browser(lacking):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        lacking("Chromium is not on the PATH")
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=["--disable-quic"])


class Person:
    """Someone with a mouse or a stylus at a desk, or a finger on a phone."""

    def __init__(self, page, pointer):
        self.page, self.pointer, self.input = page, pointer, page.context.new_cdp_session(page)

    def see(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible(timeout=15000)
        assert self.page.evaluate("document.documentElement.scrollWidth <= screen.width")

    def press(self, name, role="button"):
        target = self.page.get_by_role(role, name=name, exact=True)
        target.tap() if self.pointer == "touch" else target.click()

    def choose(self, *names):
        for name in names:
            self.press(name, "radio")

    def stroke(self, *places):
        box = self.page.locator("canvas").bounding_box()
        points = [
            {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]} for x, y in places
        ]
        for stage, point in [(0, points[0]), *((1, each) for each in points[1:]), (2, points[-1])]:
            if self.pointer == "touch":
                kind = ("touchStart", "touchMove", "touchEnd")[stage]
                event = {"type": kind, "touchPoints": [point] * (stage < 2)}
                self.input.send("Input.dispatchTouchEvent", event)
            else:
                kind = ("mousePressed", "mouseMoved", "mouseReleased")[stage]
                event = {"type": kind, "button": "left", "pointerType": self.pointer, **point}
                self.input.send("Input.dispatchMouseEvent", event)

    def look(self, x, y):
        script = (
            "([x, y]) => [...canvas.getContext('2d').getImageData(x * 768, y * 768, 1, 1).data]"
        )
        return self.page.evaluate(script, [x, y])[:3]

    def begin(self):
        self.press("I agree")
        self.press("Start")


@contextmanager
def visiting(browser, link, pointer="mouse"):
    phone, faults = pointer == "touch", []
    size = {"width": 360, "height": 640} if phone else {"width": 1280, "height": 720}
    with browser.new_context(viewport=size, has_touch=phone, is_mobile=phone) as context:
        context.set_default_timeout(15000)
        origin = re.match("http://.*?/", link)[0]
        context.on(
            "request", lambda each: each.url.startswith((origin, "data:")) or faults.append(each)
        )
        context.on("weberror", faults.append)
        context.on(
            "console", lambda each: "Security Policy" in each.text and faults.append(each.text)
        )
        (page := context.new_page()).goto(link)
        yield Person(page, pointer)
    assert not faults


@pytest.mark.parametrize("pointer", ["mouse", "touch"])
def test_from_logos_to_report(browser, tmp_path, pointer):
    root = write_logos(tmp_path / "study", SETTINGS)
    with (
        api.collect(data=root, port=0) as site,
        visiting(browser, f"{site.link}?PROLIFIC_PID=5f3a", pointer) as person,
    ):
        person.see("Taking part is up to you")
        person.press("I agree")
        person.page.get_by_label("How old are you?").fill("34")
        person.press("Continue")
        person.see("Practice")
        person.stroke(*DIAMOND)
        person.press("Start")
        for number in (1, 2, 3):
            person.see(f"{number} of 3")
            if number == 2:
                person.press("I don't remember")
            else:
                person.choose("Blue")
                person.stroke(*DIAMOND)
                person.choose("Orange", "Fill")
                person.stroke((0.5, 0.5))
                person.press("Done")
            person.choose("Yes")
            person.press("Continue")
        person.press("Start copying")
        for number in (1, 2, 3):
            person.see(f"{number} of 3")
            expect(person.page.get_by_alt_text("The logo to copy")).to_be_in_viewport()
            expect(person.page.get_by_role("button", name="Done")).to_be_in_viewport(ratio=1)
            person.stroke(*DIAMOND[: number + 1])
            person.press("Done")
        person.see("C0DE")

    with api.rate(data=root, port=0) as site, visiting(browser, site.link, pointer) as rater:
        rater.page.get_by_label("Your name").fill("Ann")
        rater.press("Start")
        for number, point in enumerate(("1, Not at all", "5")):
            rater.see(f"You have rated {number}.")
            rater.press(point)
            rater.press("This logo")
            rater.press("Something was added", "checkbox")
            rater.press("Next")
        rater.see("all your answers are saved")

    scores = api.score(data=root, out=tmp_path / "out")

    rows = read_rows(tmp_path / "out/likeness.csv")
    assert sorted(row["rating"] for row in rows) == ["", "1.0", "5.0"]
    assert {(row["age"], row["use"]) for row in rows} == {("34", "Yes")}
    saved = np.asarray(Image.open(root / next(row["file"] for row in rows if row["file"])))
    assert [saved[at].tolist() for at in ((248, 248), (181, 181), (60, 60))] == [
        ORANGE,
        BLUE,
        WHITE,
    ]
    assert [answer.added for answer in scores.grades.framed.study.answers] == [True, True]
    assert "Hard to remember, or hard to draw?" in (tmp_path / "out/report.html").read_text()


@pytest.mark.parametrize("pointer", ["pen", "touch"])
def test_the_tools(browser, tmp_path, pointer):
    with (
        api.collect(data=write_logos(tmp_path), port=0) as site,
        visiting(browser, site.link, pointer) as person,
    ):
        person.press("I agree")
        person.see("Practice")
        person.choose("Blue", "Thick")
        person.stroke(*DIAMOND)
        person.choose("Thin")
        person.stroke((0.1, 0.1), (0.9, 0.1))
        assert [person.look(0.35, 0.36), person.look(0.5, 0.1), person.look(0.5, 0.11)] == [
            BLUE,
            BLUE,
            WHITE,
        ]

        person.choose("Orange", "Fill")
        person.stroke((0.5, 0.5))
        person.choose("Eraser")
        person.stroke((0.45, 0.5), (0.55, 0.5))
        person.press("Clear")
        seen = []
        for _ in range(4):
            seen.append([person.look(0.5, 0.5), person.look(0.5, 0.6), person.look(0.35, 0.35)])
            person.press("Undo")

    assert seen == [
        [WHITE] * 3,
        [WHITE, ORANGE, BLUE],
        [ORANGE, ORANGE, BLUE],
        [WHITE, WHITE, BLUE],
    ]


def test_a_drawing_outlasts_a_reload_and_a_restarted_server(browser, tmp_path):
    site = api.collect(data=write_logos(tmp_path), port=0)
    with site, visiting(browser, site.link) as person:
        person.begin()
        person.see("1 of 3")
        person.choose("Blue")
        person.stroke(*DIAMOND)
        person.page.reload()
        person.see("1 of 3")
        assert person.look(0.35, 0.35) == BLUE

        site.close()
        person.press("Done")
        person.see("Your drawing is kept here")
        with api.collect(data=tmp_path, port=int(re.search(r":(\d+)/", site.link)[1])):
            person.see("2 of 3")
            (tab := person.page.context.new_page()).goto(site.link)
            (newcomer := Person(tab, "mouse")).press("I am someone else")
            newcomer.begin()
            newcomer.see("1 of 3")

    assert [bool(each.file) for each in read_study(tmp_path).drawings] == [True]


def test_an_open_page_follows_new_settings_and_yields_to_a_newer_tab(browser, tmp_path):
    site = api.collect(data=write_logos(tmp_path), port=0)
    with site, visiting(browser, site.link) as person:
        person.begin()
        person.see("1 of 3")
        person.stroke(*DIAMOND)
        site.close()
        question = '[[question]]\ncolumn = "use"\ntext = "Use {brand}?"\nrequired = true'
        (tmp_path / "study.toml").write_text(question)
        with api.collect(data=tmp_path, port=int(re.search(r":(\d+)/", site.link)[1])):
            person.press("Done")
            person.page.get_by_label("Use").fill("daily")
            person.press("Continue")
            person.see("2 of 3")
            person.page.goto(f"{site.link}?again")
            person.press("That was me: carry on")
            (tab := person.page.context.new_page()).goto(site.link)
            Person(tab, "mouse").press("That was me: carry on")
            person.see("in another tab")

    assert [(bool(d.file), d.extras["use"]) for d in read_study(tmp_path).drawings] == [
        (True, "daily")
    ]


def test_time_runs_out_and_a_reload_gives_no_more(browser, tmp_path):
    with (
        api.collect(data=write_logos(tmp_path, "time_limit = 60"), port=0) as site,
        visiting(browser, site.link) as person,
    ):
        person.page.clock.install()
        person.page.reload()
        person.begin()
        person.press("I am ready")
        person.stroke(*DIAMOND)
        person.page.clock.fast_forward(40_000)
        person.page.reload()
        person.see(re.compile(r"0:(20|1\d) left"))
        person.page.clock.fast_forward(21_000)
        person.see("Ready?")

    assert [(bool(row["file"]), row["seconds"]) for row in read_rows(tmp_path / "ratings.csv")] == [
        (True, "60")
    ]


@pytest.mark.parametrize(
    ("settings", "screens", "expected"),
    [
        (
            "",
            {"rated 0": "3", "rated 1": "Backspace", "rated 0.": "7", "rated 1.": "2"},
            ["7", "2"],
        ),
        (
            "scale = [0, 100]",
            {"rated 0": "6 9 Backspace 5 Enter", "rated 1": "7 Backspace Backspace 0 Enter"},
            ["65", "0"],
        ),
        ("scale = [3, -3]", {"rated 0": "1 a", "rated 1": "f"}, ["3", "-2"]),
        (
            "errors = true",
            {
                "How closely does": "4",
                "drawing of": "Backspace",
                "match": "5",
                "What is": "1",
                "Tick": "1 2 Enter",
                "rated 1": "6",
                "it a": "4",
            },
            ["5", "6"],
        ),
    ],
)
def test_rating_by_keyboard_alone(browser, tmp_path, settings, screens, expected):
    with api.collect(data=write_logos(tmp_path, f"[rating]\n{settings}"), port=0) as site:
        Visitor(site.link).finish()
    with api.rate(data=tmp_path, port=0) as site, visiting(browser, site.link) as rater:
        for text, keys in {"Your name": "A n n Enter", **screens}.items():
            rater.see(text)
            for key in keys.split():
                rater.page.keyboard.press(key)
        rater.see("rated 2")

    assert [
        row["rating"] for row in read_rows(tmp_path / "ratings.csv") if row["rating"]
    ] == expected
    answers = [
        (each.drew, each.mirrored, each.near_perfect) for each in read_study(tmp_path).answers
    ]
    assert answers == [("logo", True, False), ("other", None, False)] * ("errors" in settings)


def test_the_private_page_excludes_and_erases(browser, tmp_path):
    with api.collect(data=write_logos(tmp_path), port=0) as site:
        _, leaver = Visitor(site.link).finish(), Visitor(site.link, '<img src="x">').finish()
        with visiting(browser, site.private_link, "touch") as researcher:
            researcher.see('<img src="x">')
            researcher.page.on("dialog", lambda dialog: dialog.accept())
            researcher.press(f"Erase {leaver.name}")
            expect(researcher.page.locator("figure")).to_have_count(3)
            researcher.page.get_by_role("button", name="Exclude").first.tap()
            researcher.see("Put back")

    study = read_study(tmp_path)
    assert (len(study.drawings), len(study.excluded)) == (2, 1)
