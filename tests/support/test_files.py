"""Outputs are written whole or not at all, and never over an input."""

import errno
import os
from pathlib import Path

import pytest

from treeprune.errors import InputError
from treeprune.support.files import check_outputs, write_file
from treeprune.support.text import spreadsheet_safe


def test_pieces_are_written_as_utf8_into_new_folders(tmp_path):
    write_file(path := tmp_path / "new" / "out.txt", ["é\n", b"b"])
    assert path.read_bytes() == b"\xc3\xa9\nb"
    (ordinary := tmp_path / "ordinary").touch()
    assert path.stat().st_mode == ordinary.stat().st_mode


def test_a_link_and_its_file_mode_survive(tmp_path):
    (real := tmp_path / "real").touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_file(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), InputError)],
)
def test_a_fault_leaves_the_earlier_file_and_nothing_else(tmp_path, fault, raised):
    def pieces():
        yield "half"
        raise fault

    (path := tmp_path / "out").write_text("earlier")
    with pytest.raises(raised):
        write_file(path, pieces())
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


def test_standard_output(capsysbinary):
    write_file(Path("-"), "東京")
    assert capsysbinary.readouterr().out == "東京".encode()


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        check_outputs([pipe, pipe], [])
        write_file(pipe, "through")
        assert reader.read() == b"through"


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["data.csv"], "replace an input"),
        (["soft"], "replace an input"),
        (["hard"], "replace an input"),
        (["new/../data.csv"], "replace an input"),
        (["a", "./a"], "another output"),
        (["-", "-"], "another output"),
        (["."], "is a folder"),
        (["data.csv/a"], "not a folder"),
    ],
)
def test_bad_outputs(tmp_path, monkeypatch, outputs, message):
    monkeypatch.chdir(tmp_path)
    (data := tmp_path / "data.csv").touch()
    Path("soft").symlink_to(data)
    Path("hard").hardlink_to(data)
    inputs = [None, Path("-"), data]
    check_outputs([None, Path("-"), Path("new/a")], inputs)
    with pytest.raises(InputError, match=message):
        check_outputs(map(Path, outputs), inputs)


def test_an_unwritable_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    with pytest.raises(InputError, match="not writable"):
        check_outputs([tmp_path / "new" / "a"], [])


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\rx", "-inf"])
def test_formulas_are_guarded(text):
    assert spreadsheet_safe(text) == "'" + text


@pytest.mark.parametrize("text", ["", "-1", "+2.5", "-1e-07", "a=b", "東京"])
def test_numbers_and_plain_text_are_not(text):
    assert spreadsheet_safe(text) == text
