import json
import struct
import zipfile

import pytest
from importers.samples import png, scribble, trial

from logo_embed import api
from logo_embed.errors import StudyError
from logo_embed.importers import sources
from logo_embed.study.reading import read_study

PICTURES = {f"acme/{who}.png": png(scribble(seed)) for seed, who in enumerate(("ann", "bob"))}


def pack(path, members, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def add(source, pattern="{brand}/{participant}"):
    return api.import_files(source, pattern=pattern, data=source.parent / "study")


def change_first_member(path, offset, layout, value):
    """In the zip's directory."""
    content = bytearray(path.read_bytes())
    struct.pack_into(layout, content, content.index(b"PK\1\2") + offset, value)
    path.write_bytes(content)


def test_a_jatos_archive_is_the_folder_that_it_holds(tmp_path):
    members = {
        f"study_result_{n}/comp-result_{n}0/data.txt": json.dumps([trial("", "a", scribble(n))])
        for n in (1, 2)
    }
    litter = {"metadata.json": '{"data": []}', "__MACOSX/._data.txt": "", "study_result_1/": ""}
    columns = {"picture_column": "png", "brand_column": "target", "participant_column": "export"}

    result = api.import_table(
        pack(tmp_path / "results.jrzip", members | litter), **columns, data=tmp_path / "study"
    )

    drawings = read_study(result.root).drawings
    assert [drawing.participant for drawing in drawings] == ["study_result_1", "study_result_2"]
    assert not result.unused


def test_what_cannot_be_used_is_named_within_its_zip_and_nothing_is_unpacked(tmp_path):
    picture = png(scribble(5))
    odd = {"../a/x.png": picture, "/a/y.png": picture, "a/z.png": b"no", "a/more.zip": b""}
    source = pack(tmp_path / "in/all.zip", PICTURES | odd | {"bolt\\cy.png": picture})

    result = add(source)

    assert result.brands == {"acme": 2, "bolt": 1}
    assert [line.removeprefix(str(source))[:14] for line in result.unused] == [
        *(': "../a/x.png"', ': "/a/y.png" i', "/a/more.zip: i", "/a/z.png: the ")
    ]
    assert {path.name for path in tmp_path.glob("*/*")} == {"all.zip", "study"}


def test_a_name_in_utf8_is_read_though_the_zip_does_not_say_so(tmp_path):
    source = pack(tmp_path / "a.zip", {"Café/ann.png": png(scribble(0))})
    change_first_member(source, 8, "<H", 0)
    source.write_bytes(source.read_bytes()[:6] + bytes(2) + source.read_bytes()[8:])

    assert add(source).brands == {"Café": 1}


def test_zips_in_a_folder_are_folders_and_what_was_unpacked_counts_once(tmp_path):
    pack(tmp_path / "in/acme.zip", {"1.png": png(scribble(0)), "2.png": png(scribble(1))})
    (tmp_path / "in/acme").mkdir()
    (tmp_path / "in/acme/1.png").write_bytes(png(scribble(0)))

    assert add(tmp_path / "in", "{brand}/*").added == [f"drawings/acme/{n}.png" for n in (1, 2)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "the zip is cut off"),
        (lambda path: change_first_member(path, 8, "<H", 1), "needs a password"),
        (lambda path: change_first_member(path, 24, "<I", 2**31), "2.15 GB, over the limit of 1 "),
        (lambda path: pack(path, PICTURES, zipfile.ZIP_BZIP2), "in an unusual way"),
        (lambda path: pack(path, dict.fromkeys("abcd", "")), "4 files and folders, over the"),
        (lambda path: pack(path, {"a.csv": ""}), "import table"),
    ],
    ids=["cut", "encrypted", "large", "bzip2", "many", "export"],
)
def test_a_useless_zip_is_explained(spoil, cause, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_MEMBERS", 3)
    spoil(source := pack(tmp_path / "a.zip", PICTURES))

    with pytest.raises(StudyError, match=cause):
        add(source)

    assert not (tmp_path / "study").exists()


def test_a_member_gives_no_more_than_the_zip_states(tmp_path):
    source = pack(tmp_path / "a.zip", {"a/big.png": png(scribble(3)) + bytes(10**6)} | PICTURES)
    change_first_member(source, 24, "<I", 5000)

    result = add(source)

    assert result.brands == {"acme": 2}
    assert "big.png: this part of the zip is damaged" in result.unused[0]
