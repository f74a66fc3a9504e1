"""`--by` with a column of many numbers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up_recall import make_up_grades

from logo_embed.analysis.groups import check_columns
from logo_embed.errors import UsageError

AGES = [str(age) for age in range(18, 68)]


def band(cells, people=None):
    extras = [{"x": cell} for cell in cells]
    grades = make_up_grades([0] * len(cells), people or range(len(cells)), extras)
    (grouping,) = check_columns(grades.framed.study, "x")
    return grouping


@pytest.mark.parametrize(
    ("cells", "names", "left_out"),
    [
        (AGES, "under 30|30 to 39|40 to 54|55 and over", 0),
        ([*AGES, "NA", "nan", "prefer not to say"], "under 30|30 to 39|40 to 54|55 and over", 3),
        (
            [f"{i // 10},{i % 10}" for i in range(40)],
            "under 1|1 to under 2|2 to under 3|3 and over",
            0,
        ),
        (
            [f"{i},000" for i in range(20, 60)],
            "under 30000|30000 to 39999|40000 to 49999|50000 and over",
            0,
        ),
        (["0"] * 70 + [str(i) for i in range(1, 31)], "0|1 to 9|10 to 19|20 and over", 0),
        ([*map(str, range(1, 13)), "NA"], "1|2|3|4|5|6|7|8|9|10|11|12", 1),
    ],
    ids=["ages", "strays", "decimal commas", "thousands", "ties", "twelve"],
)
def test_bands_have_round_ends(cells, names, left_out):
    grouping = band(cells)

    assert "|".join(grouping.names) == names
    assert (grouping.places == len(grouping.names)).sum() == left_out


def test_bands_weigh_participants_and_not_drawings():
    assert band(AGES + ["18"] * 200, [*range(50), *[0] * 200]).names == band(AGES).names


def test_a_column_that_is_largely_words_is_refused():
    with pytest.raises(UsageError, match="70 different values"):
        band(AGES + [f"about {i}" for i in range(20)])


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=13, unique=True),
    st.integers(-30, 30),
    st.integers(0, 40),
)
def test_every_number_is_within_its_bands_label(digits, power, ties):
    cells = [f"{n}e{power}" for n in digits + digits[:1] * ties]

    grouping = band(cells)

    assert 2 <= len(grouping.names) <= 4
    assert sorted(grouping.places) == [
        p for _, p in sorted(zip(map(float, cells), grouping.places, strict=True))
    ]
    for cell, place in zip(cells, grouping.places, strict=True):
        match grouping.names[place].split():
            case ["under", stop]:
                assert float(cell) < float(stop)
            case [start, "and", "over"]:
                assert float(start) <= float(cell)
            case [start, "to", "under", stop]:
                assert float(start) <= float(cell) < float(stop)
            case words:
                assert float(words[0]) <= float(cell) <= float(words[-1])
