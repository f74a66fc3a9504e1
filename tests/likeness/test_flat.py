import pytest

from logo_embed import api
from logo_embed.errors import UsageError
from logo_embed.simulated import write_study


def test_check_says_what_the_references_are_taken_for(cli, tmp_path):
    write_study(tmp_path, participants=1, brands=1)

    assert "look like flat graphics" in cli("check", "--data", tmp_path).stdout
    assert "for photographs, as asked" in cli("check", "--data", tmp_path, "--no-flat").stdout


def test_score_takes_graphics_for_photographs_if_asked(cli, tmp_path):
    write_study(tmp_path / "study", participants=3, brands=2)

    result = cli("score", "--data", tmp_path / "study", "--out", tmp_path / "out", "--no-flat")

    assert "taken for photographs, as asked" in " ".join(result.output.split())


@pytest.mark.parametrize("command", [api.score, api.evaluate])
def test_a_run_refuses_the_other_judgement(likeness, study, command):
    with pytest.raises(UsageError, match=r"for flat graphics\. Leave --no-flat out"):
        command(run=likeness.path, data=study, flat=False)
