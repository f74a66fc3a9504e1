"""study.toml."""

import re

import pytest
from visitors import Visitor, fetch, write_logos

from logo_embed import api
from logo_embed.errors import StudyError


def test_the_first_run_writes_it_and_every_example_in_it_works(tmp_path):
    api.collect(data=write_logos(tmp_path), port=0).close()
    file = tmp_path / "study.toml"
    text = re.sub(r"(?m)^# (\w+ = |\[\[)", r"\1", file.read_text()).replace("mcdonalds", "bozuk")
    file.write_bytes(
        text.replace("Draw from", "Café <i>").replace("\n", "\r\n").encode("utf-8-sig")
    )

    with api.collect(data=tmp_path, port=0) as site:
        page, person = fetch(site.link)[1].decode(), Visitor(site.link)
        person.ask("replies", replies={"age": "20"})
        prompts = [(person.ask("step")["prompt"], person.draw())[0] for _ in range(3)]

    assert "Café &lt;i&gt; memory" in page
    assert "Draw the logo of McDonald's" in prompts


QUESTION = '[[question]]\ncolumn = "age"\ntext = "Age?"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time_limt = 5", '"time_limt" is not known. Did you mean "time_limit"?'),
        ('time_limit = "60"', '"time_limit" must be a whole number.'),
        ("time_limit = -1", '"time_limit" must be a whole number at least 0.'),
        ("copying = yes", 'line 1: "copying = yes" cannot be read'),
        ('copying = "yes"', '"copying" must be true or false.'),
        ("\ntitle = \u201cHello\u201d", 'line 2: "title = '),
        ('title = "A"\nconsent = """\nHello', 'line 2: "consent = '),
        ('title = ""', '"title" must be some text.'),
        ('prompt = "Draw it"', '"prompt" needs {brand}'),
        ('completion_link = "javascript:alert(1)"', '"completion_link" must start with https://'),
        ("errors = true", '"errors" is not known. Move it under the heading [rating].'),
        ("[rating]\nscale = 7", '"scale" under [rating] must be a list in square brackets.'),
        ("[rating]\ncopying = true", '"copying" under [rating] is not known. Move it to the top'),
        ('[names]\nacme = "Acme"', '"acme" under [names] is not a brand'),
        ('[[question]]\ncolumn = "age"', '"text" of question 1 is missing.'),
        ('[question]\ncolumn = "age"', "each under a heading [[question]]"),
        ("[names]\ncopying = true", '"copying" under [names] is not a brand'),
        (QUESTION.replace("Age?", "{Brand}?"), '"text" of question 1 can have only {brand}'),
        (QUESTION * 2, '"column" of question 2 cannot be "age"'),
        (QUESTION.replace("age", "Rating"), '"column" of question 1 cannot be "Rating"'),
        (QUESTION + "range = [99, 1]", '"range" of question 1 must be the least'),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(StudyError, match=r"study\.toml") as raised:
        api.collect(data=write_logos(tmp_path, text), port=0)

    assert message in str(raised.value)
