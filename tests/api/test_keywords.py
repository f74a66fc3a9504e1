import pytest

from logo_embed import api


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("check", (), {}),
        ("compare", (), {"out": "nowhere"}),
        ("evaluate", ("no run",), {}),
        ("score", (), {}),
        ("search", ("no run", "no picture"), {}),
        ("train", ("no model",), {}),
    ],
)
@pytest.mark.parametrize("value", [3, None])
def test_a_misspelt_keyword_is_named_before_anything_else(name, arguments, keywords, value):
    with pytest.raises(TypeError, match=rf"{name}\(\) got an unexpected keyword argument 'tpo'"):
        getattr(api, name)(*arguments, **keywords, tpo=value)
