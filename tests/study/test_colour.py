"""Colour is graded where people had colours to choose from."""

import json

import pytest
from PIL import Image, ImageDraw

from logo_embed import api

BIRO = (30, 40, 130)


def ring(path, colour, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    picture = Image.new("RGB", (90, 90), "white")
    ImageDraw.Draw(picture).ellipse((20, 20, 70, 50 + seed), outline=colour, width=4)
    picture.save(path)


def write_study(root, pens):
    """`pens` has, for each logo's colour, the pens that its drawings were made with."""
    for logo, used in pens.items():
        ring(root / f"references/{logo}.png", logo, 20)
        for number, pen in enumerate(used):
            ring(root / f"drawings/{logo}/{number}.png", pen, number)
    return root


def both(pens):
    return {"red": pens, "green": pens}


@pytest.mark.parametrize(
    ("pens", "graded"),
    [
        (both(["black"] * 9 + [BIRO]), False),
        (both([BIRO] * 5), False),
        (both([BIRO, "black"] * 5 + ["red"]), False),
        (both(["red"] * 5), False),
        ({"black": ["black"] * 9 + [BIRO]}, False),
        ({"blue": [BIRO, BIRO, "black"]}, False),
        ({"red": ["red", "black"], "green": ["green", "black"]}, True),
        ({"red": ["red", "red", "black"]}, True),
        ({"blue": ["blue"] * 12, "red": ["red"] * 2}, True),
        ({"red": ["green", "blue"], "green": ["blue", "red"]}, True),
    ],
)
def test_the_pens_decide(tmp_path, pens, graded):
    assert api.check(data=write_study(tmp_path, pens)).colour is graded


def test_check_says_which_and_an_option_overrules_it(cli, tmp_path):
    root = write_study(tmp_path, both([BIRO] * 3))

    assert "so colour is ignored. --colour grades it" in cli("check", "--data", root).stdout
    assert json.loads(cli("check", "--data", root, "--colour", "--json").stdout)["colour"]


def test_a_run_keeps_to_what_it_was_trained_on(cli, visnet, study):
    refused = cli("evaluate", "--run", visnet.path, "--data", study, "--no-colour", status=2)

    assert "This run sees pictures in colour" in refused.stderr
