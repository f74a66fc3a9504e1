"""`rate`, through its server, and the deal."""

import base64
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
from editing import read_rows
from hypothesis import given
from hypothesis import strategies as st
from visitors import BRANDS, Visitor, doodle, fetch, write_logos

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.report.audience import for_client
from logo_embed.study.reading import read_study
from logo_embed.study.tables import table as tables
from logo_embed.web.dealing import HELD_FOR, Card, Deck


def write_drawings(root, ratings=(), settings="", scale=""):
    write_logos(root, f"[rating]\n{settings}")
    lines = ["file,rating,participant,rater,scale"]
    for number in range(30):
        file = f"drawings/{BRANDS[number % 3]}/maker{number}.png"
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_bytes(base64.b64decode(doodle()))
        rated = (
            f"{ratings[number]},maker{number},Bob,{scale}"
            if ratings[number:]
            else f",maker{number},,"
        )
        lines.append(f"{file},{rated}")
    (root / "ratings.csv").write_text("\n".join(lines))
    return root


def test_raters_at_once_get_different_drawings_but_for_second_opinions(tmp_path):
    root = write_drawings(tmp_path)
    with api.rate(data=root, port=0) as site, ThreadPoolExecutor(3) as pool:
        raters = [Visitor(site.link, name) for name in ("Ann", "Bob", "Cy")]
        list(pool.map(lambda rater: [rater.rate() for _ in range(6)], raters))

    rated = [each for each in read_study(root).drawings if each.ratings]
    assert all(len({r.rater for r in each.ratings}) == len(each.ratings) for each in rated)
    assert sum(len(each.ratings) for each in rated) == 18
    assert len(rated) >= 15
    assert {row["scale"] for row in read_rows(root / "ratings.csv") if row["rating"]} == {"1 to 7"}


def test_a_rater_learns_nothing_of_the_maker_or_of_other_ratings(tmp_path):
    with api.rate(data=write_drawings(tmp_path, [1, 7] * 15), port=0) as site:
        step = (rater := Visitor(site.link, "Ann")).ask("step")
        drawing = rater.ask(f"drawing/{step['hand'][0]}")
        assert fetch(f"{site.link}drawing/{step['hand'][0]}")[0] == 401
        assert Visitor(site.link, "bob").ask("step")["hand"] == []
        sent = fetch(site.link)[1] + json.dumps(step).encode()

    assert drawing.keys() == {"picture", "logos", "options"}
    assert b"maker" not in sent + base64.b64decode(drawing["picture"].partition(",")[2])


def test_undo_goes_back_through_a_restart_and_the_table(tmp_path):
    root = write_drawings(tmp_path)
    with api.rate(data=root, port=0) as site:
        rater = Visitor(site.link, "Ann")
        first, second = rater.rate("1")["last"], rater.rate("2")["last"]
    with api.rate(data=root, port=0) as site:
        rater = Visitor(site.link, "ann")
        for _ in range(2):
            step = rater.ask("undo", drawing=second)
        assert (step["hand"][0], step["last"], step["own"]) == (second, first, 1)
        for rating in ("6", "3"):
            rater.ask("verdict", drawing=second, rating=rating, scale="1 to 7")
        rater.rate("8", status=409)
        rater.rate("4", "1 to 5", status=409)

    assert [row["rating"] for row in read_rows(root / "ratings.csv") if row["rating"]] == ["1", "6"]


def test_a_rating_counts_once_though_its_rater_was_renamed(tmp_path):
    root = write_drawings(tmp_path, settings="second_opinions = 1")
    with api.rate(data=root, port=0) as site:
        rated = (rater := Visitor(site.link, "Ann")).rate()["last"]
    (table := root / "ratings.csv").write_text(table.read_text().replace(rater.name, "R01"))

    with api.rate(data=root, port=0) as site:
        again, renamed, other = (Visitor(site.link, name) for name in ("Ann", "R01", "Cy"))
        assert rated not in again.ask("step")["hand"] + renamed.ask("step")["hand"]
        assert rated in other.ask("step")["hand"]


def test_a_table_that_the_page_has_added_to_is_parsed_once(tmp_path, monkeypatch):
    root = write_drawings(tmp_path)
    with api.rate(data=root, port=0) as site:
        Visitor(site.link, "Ann").rate()
    monkeypatch.setattr(tables, "read_grid", parse := Mock(wraps=tables.read_grid))

    read_study(root)

    assert parse.call_count == 1


@pytest.mark.parametrize("serve", [api.collect, api.rate])
def test_damaged_logos_stop_either_page_from_starting(serve, tmp_path):
    root = write_drawings(tmp_path)
    (logo := root / "references/bozuk.png").write_bytes(logo.read_bytes()[:200])
    (root / "references/cuvrik.jpg").write_bytes(b"damaged")

    with pytest.raises(StudyError, match=r"2 problems.\n.*bozuk.png: .*\n.*cuvrik.jpg: "):
        serve(data=root, port=0)


@pytest.mark.parametrize(
    ("scale", "options", "cause"),
    [("7 to 1", {}, 'the column "scale"'), ("", {"lower_is_better": True}, "--lower-is-better")],
)
def test_the_note_says_what_reversed_the_ratings(scale, options, cause, tmp_path):
    (note,) = read_study(write_drawings(tmp_path, [2, 3], scale=scale), **options).notes

    assert cause in note
    assert for_client(note, []) == "Lower ratings are closer."


def test_a_rater_with_a_quota_ends_with_the_code(tmp_path):
    root = write_drawings(tmp_path, settings='per_rater = 2\ncompletion_code = "DONE"')
    with api.rate(data=root, port=0) as site:
        rater = Visitor(site.link, "Ann")
        steps = rater.rate(), rater.rate()

    assert [(len(step["hand"]), step.get("code")) for step in steps] == [(1, None), (0, "DONE")]


def test_an_unreadable_drawing_is_passed_over(tmp_path):
    root = write_drawings(tmp_path)
    for path in (root / "drawings").rglob("*.png"):
        path.write_bytes(b"damaged")
    with api.rate(data=root, port=0) as site:
        code = (rater := Visitor(site.link, "Ann")).ask("step")["hand"][0]
        rater.ask(f"drawing/{code}", 410)

        assert code not in rater.ask("step")["hand"]


@pytest.mark.parametrize(
    ("ratings", "settings", "named", "options", "expected"),
    [
        ([], "scale = [0, 100]", "", {}, ("0", "100")),
        ([1, 2, 3, 4, 5] * 5, "", "", {}, ("1", "5")),
        ([1, 2, 3, 4, 5] * 5, "", "", {"lower_is_better": True}, ("5", "1")),
        ([2, 3], "", "0-10", {}, ("0", "10")),
        ([2, 3], "", "7 to 1", {}, ("7", "1")),
        ([0.2, 0.9], "scale = [0, 1]\nstep = 0.1", "", {}, ("0", "1")),
        ([1, 2, 3, 4, 5] * 5, "scale = [1, 7]", "1 to 7", {}, ("1", "7")),
        ([2, 3], "", "", {}, "does not show what scale"),
        ([1, 2, 3, 4, 5] * 5, "scale = [1, 7]", "", {}, "are on the scale 1 to 5"),
        ([1, 2.5, 5] * 9, "", "", {}, r"scale = \[1, 5\]"),
        ([1, 2.5, 5] * 9, "scale = [1, 7]", "", {}, "run from 1 to 5"),
        ([0.2, 0.9], "scale = [0, 100]", "", {}, "run from 0.2 to 0.9"),
        ([2, 9], "scale = [1, 7]", "", {}, "run from 2 to 9"),
        ([2, 3], "scale = [7, 1]", "1 to 7", {}, "are on the scale 1 to 7"),
        ([2, 3], "", "1 to 7", {"lower_is_better": True}, "are on the scale 1 to 7"),
        ([1, 2], "", "rank", {}, "holds ranks"),
        ([], "scale = [1, 7]\nstep = 4", "", {}, "evenly spaced"),
        ([], "scale = [1, inf]", "", {}, "evenly spaced"),
        ([], 'labels = ["a", "b", "c", "d"]', "", {}, "has 4 labels"),
    ],
)
def test_the_scale_is_the_studys_own_or_it_refuses(
    tmp_path, ratings, settings, named, options, expected
):
    root = write_drawings(tmp_path, ratings, settings, named)

    if isinstance(expected, str):
        with pytest.raises(StudyError, match=expected):
            api.rate(data=root, port=0, **options)
    else:
        with api.rate(data=root, port=0, **options) as site:
            Visitor(site.link, "Ann").rate(expected[0], " to ".join(expected))
        assert read_rows(root / "ratings.csv")[-1]["scale"] == " to ".join(expected)


def test_answers_go_into_the_columns_of_recall(tmp_path):
    root = write_drawings(tmp_path, settings="errors = true")
    with api.rate(data=root, port=0) as site:
        rater = Visitor(site.link, "Ann")

        def offered():
            logo = rater.ask(f"drawing/{rater.ask('step')['hand'][0]}")["options"][0]
            return logo["id"], [tick["id"] for tick in logo["ticks"]]

        rater.rate(choice=offered()[0])
        logo, ticks = offered()
        rater.rate(choice=logo, ticked=["near_perfect", "added"], status=409)
        rater.rate(choice=logo, ticked=["mirrored", "no_colour", *ticks[-2:]])
        rater.ask("undo", drawing=rater.rate(choice="other")["last"])
        rater.rate(choice="words")

    study = read_study(root)
    plain, faulty, words = study.answers
    assert (plain.mirrored, plain.colours, plain.missing, plain.added) == (
        False,
        "right",
        (),
        False,
    )
    assert (faulty.mirrored, faulty.colours) == (True, "none")
    assert faulty.missing == tuple(faulty.parts_shown)[-2:]
    assert (words.drew, words.mirrored, words.near_perfect) == ("words", None, False)
    assert not study.cautions


def make_cards(sizes, rng):
    return [
        Card(f"{b}/{i}", str(b), rng.random()) for b, size in enumerate(sizes) for i in range(size)
    ]


@given(st.lists(st.integers(1, 12), min_size=1, max_size=5), st.integers(0, 99))
def test_one_rater_goes_evenly_through_every_drawing(sizes, seed):
    deck, rated = Deck(0.2), Counter()
    deck.load(make_cards(sizes, np.random.default_rng(seed)), [])
    while hand := deck.deal("ann"):
        deck.note_rating("ann", hand[0])
        rated[int(hand[0].split("/")[0])] += 1
        assert all(rated[b] >= min(size, max(rated.values()) - 1) for b, size in enumerate(sizes))

    assert [rated[b] for b in range(len(sizes))] == sizes


def test_a_fifth_of_a_second_raters_drawings_are_second_opinions():
    deck, rated = Deck(0.2), {"ann": [], "bob": []}
    deck.load(make_cards([99] * 4, np.random.default_rng(0)), [])
    for rater in ["ann"] * 80 + ["bob"] * 40:
        rated[rater].append(deck.deal(rater)[0])
        deck.note_rating(rater, rated[rater][-1])

    twice = {*rated["ann"]} & {*rated["bob"]}
    assert Counter(file[0] for file in twice) == dict.fromkeys("0123", 2)


def test_late_drawings_have_the_chance_of_early_ones():
    late = 0
    for seed in range(60):
        deck, ratings = Deck(0), []
        cards = make_cards([40], np.random.default_rng(seed))
        for present, count in ((20, 4), (40, 16)):
            deck.load(cards[:present], ratings)
            for _ in range(count):
                ratings.append(("ann", deck.deal("ann")[0]))
                deck.note_rating(*ratings[-1])
        late += sum(int(file[2:]) >= 20 for _, file in ratings)

    # Dealing afresh from those that are unrated would give 0.44.
    assert late / (60 * 20) == pytest.approx(0.5, abs=0.03)


def test_a_drawing_that_a_rater_walks_away_from_comes_up_again(monkeypatch):
    deck = Deck(0)
    deck.load(make_cards([9, 9], np.random.default_rng(0)), [])
    monkeypatch.setattr("logo_embed.web.dealing.monotonic", lambda: 0)
    left = deck.deal("ann")
    assert not {*left} & {*deck.deal("bob")}

    monkeypatch.setattr("logo_embed.web.dealing.monotonic", lambda: HELD_FOR + 1)

    assert deck.deal("cy") == left
