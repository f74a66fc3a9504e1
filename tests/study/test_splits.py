import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from logo_embed.study.framed import group_drawings
from logo_embed.study.splits import hold_out


@given(
    st.lists(st.tuples(st.integers(0, 12), st.integers(0, 4)), min_size=1),
    st.floats(0, 0.99),
    st.integers(0, 9),
)
def test_no_participant_is_parted_and_every_brand_still_trains(drawings, share, seed):
    groups, brands = np.array(drawings).T

    held = hold_out(groups, brands, share, seed)

    assert not set(groups[held]) & set(groups[~held])
    assert set(brands[~held]) == set(brands)


def test_with_no_participants_a_fifth_of_each_brand_is_held_out():
    brands = np.repeat(np.arange(5), 20)

    held = hold_out(np.arange(100), brands, 0.2, seed=0)

    assert np.bincount(brands[held]).tolist() == [4] * 5
    assert (held != hold_out(np.arange(100), brands, 0.2, seed=1)).any()


def test_copies_stay_together_but_empty_canvases_are_not_copies():
    hashes = np.array([b"a", b"b", b"a", b"white", b"white", b"c", b"d"])

    groups = group_drawings(["x", "x", "y", "v", "w", None, None], hashes, hashes == b"white")

    assert groups[0] == groups[1] == groups[2]
    assert len(set(groups)) == 5
