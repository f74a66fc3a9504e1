import json
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from grounds import CANVASES
from PIL import Image

from logo_embed import api
from logo_embed.pictures import loading
from logo_embed.pictures.framing import Framing
from logo_embed.study.framed import frame_study, open_study
from logo_embed.study.reading import read_study

FILES = [f"drawings/{brand}/{brand}{i}.png" for brand in ("crow", "pug") for i in range(3)]


def scribble(path, seed, side=80):
    blocks = np.random.default_rng(seed).random((4, 4)) > 0.5
    picture = Image.fromarray(np.pad(blocks, 2, constant_values=True))
    path.parent.mkdir(parents=True, exist_ok=True)
    picture.resize((side, side)).save(path)


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "study"
    for seed, file in enumerate([*FILES, "references/crow.png", "references/pug.png"]):
        scribble(root / file, seed)
    lines = (f"{file},{i / 2},p{i}\n" for i, file in enumerate(FILES))
    (root / "ratings.csv").write_text("file,rating,participant\n" + "".join(lines))
    return root


@pytest.fixture
def odd(root):
    """A study with a blank, a duplicate, a traced and small reference, and no participants."""
    Image.new("L", (80, 80), 255).save(root / FILES[0])
    Image.open(root / FILES[1]).convert("RGB").save(root / FILES[4])
    scribble(root / "references/pug.png", 9, side=32)
    shutil.copy(root / "references/crow.png", root / FILES[2])
    (root / "ratings.csv").unlink()
    return root


def test_a_sound_study(cli, root):
    found = json.loads(cli("check", "--data", root, "--json").stdout)

    assert (found["ok"], found["problems"], found["warnings"]) == (True, [], [])
    assert found["ratings"] == {file: i / 2 for i, file in enumerate(FILES)}
    assert (found["drawings"], found["brands"]["pug"]["rated"]) == (6, 3)
    assert cli("check", "--data", root).stdout.endswith("No problems, 0 warnings.\n")


def test_every_problem_is_listed_at_once_by_every_command(cli, root, tmp_path):
    (root / FILES[0]).write_bytes((root / FILES[0]).read_bytes()[:60])
    (root / FILES[1]).unlink()
    (root / "drawings/crow/scan.pdf").write_bytes(b"%PDF")
    (root / "drawings/crow/.late.png.icloud").write_bytes(b"bplist00")
    (root / "references/pug.png").unlink()
    Image.new("L", (80, 80), 255).save(root / "references/crow.png")
    with (root / "ratings.csv").open("a") as table:
        table.write(f"{FILES[2]},good,p2\n")

    problems = json.loads(cli("check", "--data", root, "--json", status=1).stdout)["problems"]
    checked = cli("check", "--data", root, status=1).stdout
    scored = cli("score", "--data", root, "--out", tmp_path / "out", status=1).stderr

    causes = [
        '"good" is not',
        "line 3",
        '"pug" has no ref',
        "blank",
        "icloud",
        FILES[0],
        "scan.pdf",
    ]
    assert all(cause in problem for cause, problem in zip(causes, problems, strict=True))
    assert all(problem in checked and problem in scored for problem in problems)


def test_what_is_odd_is_reported_and_stops_nothing(cli, odd):
    warnings = json.loads(cli("check", "--data", odd, "--json").stdout)["warnings"]

    assert {" ".join(w["message"].split()[:2]): w["places"] for w in warnings} == {
        "Blank drawings": [FILES[0]],
        "Sets of": [f"{FILES[1]} = {FILES[4]}"],
        "Copies of": [f"{FILES[2]} = references/crow.png"],
        "Small references": ["references/pug.png (32 pixels)"],
        "No participants": [],
    }


def test_checking_on_the_way_decodes_once_and_warns_once(odd, monkeypatch):
    decoded, warned, read_picture = [], [], loading.read_picture
    monkeypatch.setattr(loading, "read_picture", lambda p: decoded.append(p) or read_picture(p))
    monkeypatch.setattr("logo_embed.study.problems._log.warning", lambda *w: warned.append(w))

    first = frame_study(open_study(odd), Framing())
    assert list(Counter(decoded).values()) == [1] * 8
    frame_study(first.study, Framing(crop=False))

    assert len(warned) == 5
    assert first.groups[1] == first.groups[4]


def test_skipping_drops_only_the_unreadable_and_names_them_all(cli, root):
    whole = frame_study(read_study(root), Framing())
    (root / FILES[1]).write_bytes(b"")
    (root / FILES[3]).unlink()

    rest = frame_study(read_study(root, skip_unreadable=True), Framing())
    printed = cli("check", "--data", root, "--skip-unreadable").stdout

    kept = [0, 2, 4, 5]
    assert [d.file for d in rest.study.drawings] == [FILES[row] for row in kept]
    for name in ("pictures", "hashes", "brands", "ratings"):
        assert (getattr(rest, name) == getattr(whole, name)[kept]).all()
    assert sorted(rest.study.skipped) == [FILES[1], FILES[3]]
    assert all(file in " ".join(rest.study.notes) for file in rest.study.skipped)
    assert all(note in printed for note in rest.study.notes)


@pytest.mark.parametrize("files", [["references/pug.png"], FILES], ids=["a-reference", "all"])
def test_what_cannot_be_skipped(root, files):
    for file in files:
        (root / file).write_bytes(b"")

    assert len(api.check(data=root, skip_unreadable=True).problems) == len(files)


def test_the_reading_options(cli, root, tmp_path):
    (tmp_path / "t.csv").write_text("Picture;J1;J2\ncrow0;1;2,5\npug0;NA;4")
    options = ["--data", root, "--ratings", tmp_path / "t.csv", "--column", "file=picture"]

    result = cli("check", *options, "--column", "rating=j*", "--lower-is-better", "--json")

    assert json.loads(result.stdout)["ratings"] == {FILES[0]: -1.75, FILES[3]: -4}
    assert "OURS=THEIRS" in cli("check", *options, "--column", "rating", status=2).stderr


def test_a_study_that_is_not_there_still_gives_json(cli, tmp_path):
    result = cli("check", "--data", tmp_path / "gone", "--json", status=1)

    assert "gone: the folder cannot be opened" in json.loads(result.stdout)["problems"][0]


def test_the_sheet_shows_each_framed_picture_and_may_be_drawn_again(cli, root):
    for _ in range(2):
        cli("check", "--data", root, "--sheet", root / "sheet.png")

    sheet = np.asarray(Image.open(root / "sheet.png"))[..., 0]
    strips = np.lib.stride_tricks.sliding_window_view(sheet[:, :400], (50, 50))
    seen = frame_study(read_study(root), Framing())
    for picture in (*seen.pictures[..., 0], *seen.references[..., 0]):
        candidates = strips[(strips[:, :, 25] == picture[25]).all(axis=2)]
        assert (candidates == picture).all(axis=(1, 2)).any()


@pytest.mark.parametrize(
    "place", [FILES[0], "ratings.csv", "references/yak.png", "drawings/new/sheet.png", "logo.png"]
)
def test_the_sheet_never_replaces_or_joins_the_study(cli, root, place):
    scribble(root / "logo.png", 0)
    before = {path: path.read_bytes() for path in root.rglob("*.*")}

    cli("check", "--data", root, "--sheet", root / place, status=2)

    assert {path: path.read_bytes() for path in root.rglob("*.*")} == before


def test_the_sheet_stays_out_of_plain_class_folders(cli, root):
    cli("check", "--data", root / "drawings", "--sheet", root / "drawings/sheet.png", status=2)


def test_cleaned_drawings_are_written_without_references_and_beside_problems(cli, root, tmp_path):
    shutil.rmtree(root / "references")
    CANVASES["dark-blue"](Image.open(root / FILES[1])).save(root / FILES[1])
    scribble(root / "drawings/pug/PUG0.bmp", 9)
    cli("check", "--data", root, "--cleaned", tmp_path / "seen")
    (root / FILES[0]).write_bytes(b"")

    said = cli("check", "--data", root, "--cleaned", tmp_path / "seen", status=1).stdout

    written = {p.relative_to(tmp_path / "seen").as_posix(): p for p in tmp_path.glob("seen/*/*")}
    names = ["crow/crow1", "crow/crow2", "pug/PUG0", "pug/pug0 (2)", "pug/pug1", "pug/pug2"]
    assert sorted(written) == [f"{name}.png" for name in names]
    lifted = np.asarray(Image.open(written["crow/crow1.png"]))
    assert lifted.shape == (352, 352, 3)
    assert lifted.min() == 0 < 250 < lifted[:9].min()
    assert f"These were lifted.\n  {FILES[1]}" in said


@pytest.mark.parametrize("place", ["drawings", "drawings/new", "references", "../mine"])
def test_cleaned_drawings_never_replace_a_file_or_join_the_study(cli, root, place):
    scribble(root / "../mine/pug/pug2.png", 0)
    before = {path: path.read_bytes() for path in root.parent.rglob("*.*")}

    cli("check", "--data", root, "--cleaned", root / place, status=2)

    assert {path: path.read_bytes() for path in root.parent.rglob("*.*")} == before


def test_check_imports_no_tensorflow(root):
    script = (
        "import sys; from logo_embed.cli import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not {'tensorflow', 'keras'} & set(sys.modules)"
    )
    words = ["check", "--data", root, "--sheet", root / "sheet.png"]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
