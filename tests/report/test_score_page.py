"""What the client reads and sees on the page of `score`."""

import html
import re
from dataclasses import replace

import numpy as np
import pytest
from made_up import cross_fit, make_up
from made_up_recall import draw_logo, make_up_grades, make_up_recall, remember

from logo_embed.analysis.scores import summarise
from logo_embed.metrics.jackknife import Estimate
from logo_embed.recall.finding import find_recall
from logo_embed.recall.records import Attempt, Part, Swatch
from logo_embed.report import logo_maps, pages, score_samples
from logo_embed.report.audience import for_client
from logo_embed.report.formatting import format_estimate
from logo_embed.report.notebook import Scores
from logo_embed.report.score_findings import describe_finding
from logo_embed.report.score_page import format_score_page
from logo_embed.report.score_text import format_scores
from logo_embed.study.colour import describe_colour
from logo_embed.study.reading import read_study
from logo_embed.study.records import NamedPicture, Rating, Reference

pytestmark = pytest.mark.filterwarnings("error")

BRANDS, PEOPLE = np.divmod(np.arange(80), 40)


def render(scores):
    return re.sub("(?s)<style>.*</style>", "", format_score_page(scores))


def read(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def cut(page, start, end="</details>"):
    return page[page.index(start) :].partition(end)[0]


def list_drawings(page):
    return [int(number) - 1 for number in re.findall(r'title="Drawing (\d+)', page)]


def misremember(part="crown", lure="old", names=("Acme", "Zed"), **summary):
    """Of the first brand, 16 drawings lack a part and 12 are a lure. The second's are faithful."""
    lures = (NamedPicture(file="lures/x.png", brand=names[0], name=lure),)
    extras = [{"wave": "ab"[row >= 16 and row % 40 >= 16]} for row in range(80)]
    grades = make_up_grades(BRANDS, PEOPLE, extras, names=names, lures=lures)
    attempts = [draw_logo(missing=(part,))] * 16 + [Attempt(drew="lure", instead=lure)] * 12
    attempts += [draw_logo(mirrored=True)] + [draw_logo()] * 11 + [draw_logo(1)] * 40
    logo = replace(
        remember(part, "part 2"),
        true_colours=(Swatch("red", (200, 0, 0), 1),),
        used_colours=(Swatch("red", (220, 0, 0), 0.7), Swatch("blue", (0, 0, 200), 0.3)),
    )
    recall = make_up_recall(grades, attempts, logos=(logo, remember("part 1")))
    return summarise(grades, replace(recall, lures=np.zeros((1, 4, 4, 3), "uint8")), **summary)


def find_brand(page, name):
    [article] = [a for a in re.findall("(?s)<article.*?</article>", page) if f"{name}</h3>" in a]
    return article


def test_the_findings_come_first_and_open_on_their_drawings():
    scores = misremember()

    page = render(scores)

    assert re.findall(r'<section id="(\w+)', page)[:2] == ["findings", "ranking"]
    assert re.findall(r'<section id="(\w+)', page)[-1] == "method"
    part, lure = re.findall('(?s)<details class="finding headline">.*?</details>', page)
    assert "57% of those who drew Acme's logo left out the crown. 16 of 28" in read(part)
    assert "16 of 28" in cut(part, "<summary", "</summary>")
    assert (list_drawings(part), list_drawings(lure)) == ([*range(16)], [*range(16, 28)])
    assert 'title="crown"' in part
    assert 'title="old"' in lure
    assert format_scores(scores).startswith("64% of all attempts were near perfect.\n57% of")


def test_one_forgotten_word_does_not_crowd_out_other_findings():
    letters, grades = tuple("abcdefghijkl"), make_up_grades([0] * 40, range(40))
    attempts = [draw_logo(missing=letters)] * 25 + [draw_logo(mirrored=True)] * 15
    scores = summarise(grades, make_up_recall(grades, attempts, logos=(remember(*letters),)))

    assert "wrong way round" in cut(render(scores), '<section id="findings', "</section>")
    assert "wrong way round" in format_scores(scores)


def test_a_brand_shows_its_parts_and_colours_and_keeps_rare_errors_apart():
    article = find_brand(render(misremember()), "Acme")

    for words in ("As people remember it", "Where things were added", "1 crown 43% 2 100%"):
        assert words in read(article)
    assert "True colours red 100% Colours used red 70%, blue 30%" in read(article)
    assert re.findall(r">(\d)</text>", article) == ["1", "2"]
    assert "wrong way round" not in article.partition("Too rare")[0]
    assert list_drawings(cut(article, "wrong way round")) == [28]


def test_a_faithful_brand_shows_no_finding():
    article = find_brand(render(misremember()), "Zed")

    assert "No error was common enough" in article
    assert not re.search("finding (error|muted)", article)


def test_sentences_say_who_is_counted_and_read_as_words():
    scores = misremember("left_olive-branch", "lure")

    text = read(render(scores))

    assert "left out the left olive branch." in text
    assert "logo drew a known wrong logo instead." in text
    assert "that is not symmetric" in describe_finding(scores.findings.overall["mirrored"])


def test_few_drawings_are_said_to_show_little_and_none_to_show_nothing():
    grades = make_up_grades([0, 0, 0, 1], range(4))
    logos = remember("crown"), replace(remember("crown"), drawings=0)
    attempts = [draw_logo()] * 3 + [Attempt(drew="other")]
    scores = summarise(grades, make_up_recall(grades, attempts, logos=logos))

    page, warning = render(scores), "only very common errors"

    assert warning in cut(page, '<section id="findings', "</section>")
    assert warning in find_brand(page, "brand0")
    assert warning in format_scores(scores)
    assert warning not in render(misremember())
    assert "Nobody drew this." in find_brand(page, "brand1")
    assert "No error" not in find_brand(page, "brand1")


def test_brands_that_tie_share_first_place():
    grades = make_up_grades(np.repeat([0, 1, 2], 4), [0, 1, 2, 3] * 3)
    likeness = np.array([0.9, 0.8, 0.9, 0.7] * 2 + [0.1, 0.2, 0.1, 0.1])

    text = read(render(summarise(replace(grades, likeness=likeness))))

    assert "brand0 and brand1 tie for first place in the ranking, and brand2 comes last." in text


def test_versions_go_by_their_files_and_the_most_drawn_stands_for_the_brand():
    grades = make_up_grades([0] * 30, range(1000, 1030))
    framed, stems = grades.framed, ("<u>1998", "2020", "by p1001")
    files = tuple(Reference(file=f"references/brand0/{s}.png", brand="brand0") for s in stems)
    framed = replace(
        framed,
        study=replace(framed.study, references=files),
        references=framed.references.repeat(3, axis=0),
        reference_brands=np.zeros(3, int),
    )
    grades = replace(grades, framed=framed)

    page = render(summarise(grades, make_up_recall(grades, [draw_logo(1, added=True)] * 30)))

    assert re.findall("The true logo, (.*?)</b>", page) == [
        "“&lt;u&gt;1998”",
        "“2020”",
        "version 3",
    ]
    article = find_brand(page, "brand0")
    tiles = re.findall('(class="tile[^>]*?) role="img" title="The logo of', article)
    for section in ("findings", "ranking"):
        shown = cut(page, f'<section id="{section}', "</section>")
        assert [tile in shown for tile in tiles] == [False, True, False]


def test_a_value_has_the_digits_of_its_interval():
    assert format_estimate(Estimate(0.9997, 0.9996, 0.9998)) == "0.9997 (0.9996 to 0.9998)"


def test_an_interval_is_shown_only_as_far_as_the_scale_goes():
    grades = replace(make_up_grades([0, 0], [0, 1]), likeness=np.array([0.2, 0.9]))
    scores = Scores(**vars(summarise(grades)))

    for text in (read(render(scores)), format_scores(scores), scores._repr_html_()):
        assert re.search(r"0\.550? \(0\.0+ to 1\.0+\)", text)
    assert scores.brands[0].memorability.high > 4


def test_groups_are_compared_in_their_findings():
    groups = read(cut(render(misremember(by="wave")), '<section id="groups', "</section>"))

    assert '0% in wave "b" left out the crown, against 100% in wave "a"' in groups
    assert "adjusted as if each group had drawn the same brands" in groups
    assert "wrong way round (symmetric logos aside)" in groups
    assert "Acme: left out the crown 100% ▼ 0%" in groups


def test_photographs_get_a_reason_and_no_maps():
    grades = make_up_grades(BRANDS, PEOPLE, blank=PEOPLE < 4)
    scores = summarise(grades, find_recall(grades))

    text = read(render(scores))

    assert text.index(scores.recall.absent) < text.index("remembered best")
    assert "10% of those asked for brand0's logo drew nothing." in text
    assert not re.search("remember it|near perfect|No error|Parts remembered", text)
    assert "--flat overrules" in format_scores(scores).partition("Graded")[0]


def test_names_of_parts_lures_and_brands_stay_text():
    page = render(misremember('"><u>a', '"><u>b', ('"><u>c', "Zed"), by="wave"))

    assert "<u>" not in page
    assert all(f'"><u>{name}' in read(page) for name in "abc")


def learn(rated, **fields):
    rng = np.random.default_rng(0)
    ratings = [[rng.random()] * int(each) for each in rated]
    extras = [{"arm": "ab"[person % 2]} for person in PEOPLE]
    study = make_up(BRANDS, PEOPLE, rng.random(80), ratings, extras=extras)
    return replace(cross_fit(*study, None, seed=0), **fields)


STUDIES = {
    "rated": lambda: learn(PEOPLE < 40),
    "unrated": lambda: learn(PEOPLE < 0),
    "unfairly rated": lambda: learn(PEOPLE % 2),
    "grey": lambda: learn(PEOPLE < 0, notes=(describe_colour(False, None),)),
    "saved run": lambda: learn(
        PEOPLE < 30, trained_on=PEOPLE < 20, level="ratings", likeness=PEOPLE % 5 / 5
    ),
}


@pytest.mark.parametrize("photographs", [False, True])
@pytest.mark.parametrize("name", STUDIES)
def test_the_page_names_no_option_command_or_column(name, photographs):
    grades = STUDIES[name]()
    grades = replace(grades, method="It was made up. See nearest_brand.")
    rng = np.random.default_rng(0)
    recall = find_recall(grades) if photographs else make_up_recall(grades, rng=rng)
    scores = summarise(grades, recall, by="arm")

    text = read(render(scores))

    assert not re.search(r"--|`|\w_\w|\.csv|column|recogni[sz]", text)
    assert re.search(r"so colour is (graded|ignored)\.", text)
    assert ("rest on the ratings alone" in text) == (name == "saved run")
    assert ("not a fair sample" in text) == (name == "unfairly rated")
    assert "It was made up." in text
    assert "-colour " in format_scores(scores)


@pytest.mark.parametrize(
    ("note", "kept"),
    [
        ("It is grey. --colour grades it. So there.", "It is grey. So there."),
        ("It ran from 0.5 to 1. Use `score`.", "It ran from 0.5 to 1."),
        ('They are ranks. If not, add a column "scale".', "They are ranks."),
        ("See likeness.csv.", ""),
        ("Give --flat for Dr. Oetker and others.", ""),
        ("Left out: old_navy, Dr. Oetker, --x.", None),
        ('None has "a. --b" as its "age_band".', None),
    ],
)
def test_only_technical_sentences_are_left_out(note, kept):
    assert for_client(note, ["old_navy", "Dr. Oetker", "--x", "c"]) == (
        note if kept is None else kept
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_ratings_are_on_the_raters_scale(grade, sign):
    def edit(row, drawing):
        rating = Rating(value=sign * (100 + drawing.rating))
        return {"ratings": (rating,), "extras": {"half": "ab"[row % 2]}}

    grades = grade(edit=edit, on_rating_scale=True)
    study = replace(grades.framed.study, negated=sign < 0)
    likeness = grades.framed.ratings + np.random.default_rng(0).normal(0, 2, 100)
    grades = replace(grades, likeness=likeness, framed=replace(grades.framed, study=study))
    scores = summarise(grades, by="half")

    page = render(scores)

    best = scores.brands[0].memorability
    low, high = sorted([sign * best.low, sign * best.high])
    assert f"Memorability {sign * best.value:.1f} ({low:.1f} to {high:.1f})" in read(page)
    assert re.search(r"Rated 1\d\d<", page)
    assert not re.search(r"[ >]-1\d\d", page)
    assert ("Lower is better" in read(page)) == (sign < 0)


def test_a_study_knows_that_its_ratings_were_negated(own_study):
    study = read_study(own_study, lower_is_better=True)

    assert study.negated
    assert for_client(study.notes[0], []) == "Lower ratings are closer."


def test_a_large_study_embeds_few_drawings_and_each_once(monkeypatch):
    monkeypatch.setattr(score_samples, "MAX_DRAWINGS", 32)
    scores, embedded, add = misremember(), [], pages.Sprites.add

    def watch(self, pictures, *quality):
        embedded.extend(picture.tobytes() for picture in pictures)
        return add(self, pictures, *quality)

    monkeypatch.setattr(pages.Sprites, "add", watch)

    article = find_brand(render(scores), "Acme")

    times = [embedded.count(picture.tobytes()) for picture in scores.grades.framed.pictures]
    assert max(times) == 1
    assert sum(times) <= 32
    assert list_drawings(cut(article, "wrong way round")) == [28]
    shown = list_drawings(cut(article, "left out the crown"))
    assert f"Showing {len(shown)} of them" in cut(article, "left out the crown")
    assert len(shown) > 2
    assert set(shown) < set(range(16))


def test_forgotten_parts_are_paler_and_their_numbers_hide_nothing():
    word, parts = np.full((100, 100, 3), 255, "uint8"), []
    for place in range(8):
        mask = np.zeros((100, 100), bool)
        mask[44:56, 5 + 11 * place : 13 + 11 * place] = True
        word[mask] = 0
        parts.append(Part(number=place + 1, name=f"part {place + 1}", named=False, mask=mask))

    painted = logo_maps.paint_parts(word, parts, np.linspace(1, 0, 8))
    labels = logo_maps.place_labels(word, parts)

    assert (np.diff(painted[50, 9::11][:8] @ (0.3, 0.59, 0.11)) > 0).all()
    spots = np.array([(label.y, label.x) for label in labels])
    assert np.linalg.norm(spots[:, None] - spots, axis=2)[np.triu_indices(8, 1)].min() > 9.6
    for label, part in zip(labels, parts, strict=True):
        assert part.mask[int(label.to_y), int(label.to_x)]
        assert np.linalg.norm(np.argwhere(word[..., 0] == 0) - (label.y, label.x), axis=1).min() > 4
