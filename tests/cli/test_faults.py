"""A fault in the surroundings leaves earlier files whole and prints no traceback."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

import pytest
from builders import random_table, table, written

from treeprune.errors import notices
from treeprune.tree import file

resource = pytest.importorskip("resource", reason="These faults are made with POSIX calls.")

EARLIER = "the earlier tree"


@pytest.fixture(autouse=True)
def folder(cli):
    written(random_table(1, 200))
    Path("tree.json").write_text(EARLIER)


def start(flags="", data="data.csv", **options):
    command = [sys.executable, "-m", "treeprune", *f"grow {data} -t y {flags}".split()]
    return subprocess.Popen(command, text=True, **{"stdout": PIPE, "stderr": PIPE} | options)


def ending(process):
    """The exit status, and the last words."""
    errors = process.communicate()[1] or "\n"
    assert "Traceback" not in errors
    assert "Exception ignored" not in errors
    return process.returncode, errors.splitlines()[-1]


def nothing_changed():
    names = {path.name for path in Path().iterdir()}
    return names == {"data.csv", "tree.json"} and Path("tree.json").read_text() == EARLIER


def test_a_disk_that_fills_up_halfway():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    status, message = ending(start("-o tree.json", preexec_fn=limit_files))
    assert status == 2
    assert message.startswith("Error: Cannot write tree.json")
    assert nothing_changed()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="No device that is always full.")
@pytest.mark.parametrize("flags", ["", "--json"])
def test_a_full_disk_behind_standard_output(flags):
    with Path("/dev/full").open("w") as full:
        status, message = ending(start(flags, stdout=full))
    assert status == 2
    assert "No space left" in message


def test_an_unwritable_folder_is_refused_before_any_work(cli, monkeypatch):
    # Permissions do not bind root, which is who runs the tests in a container.
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_dir())
    assert "not writable" in cli.refusal("grow absent.csv -t y -o tree.json")
    assert nothing_changed()


def test_ctrl_c_during_growth():
    # Each level peels off one row, so growth would go on for a long time.
    written(table(x=range(100_000), y="ab" * 50_000))
    process = start("-o tree.json", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert process.stderr.readline().startswith("Task")
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.2)
    process.send_signal(signal.SIGINT)
    assert ending(process) == (130, "Interrupted.")
    assert nothing_changed()


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_copy_of_the_data(cli, name):
    cli("grow data.csv -t y -o grown.json")
    Path("scratch").mkdir()
    command = [sys.executable, "-m", "treeprune", "predict", "grown.json", "--data", "-"]
    number = getattr(signal, name)
    process = subprocess.Popen(
        [*command, "-o", "scratch/out.csv"], text=True, stdin=PIPE, stderr=PIPE,
        env=os.environ | {"TMPDIR": "scratch"},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )  # fmt: skip
    while not any(Path("scratch").glob("*/table")):
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(number)
    assert ending(process) == (128 + number, "Interrupted.")
    assert not any(Path("scratch").iterdir())


def test_a_config_is_not_replaced(cli):
    Path("c.yaml").write_text("data: data.csv\ntarget: y\n")
    assert "replace an input" in cli.refusal("grow -c c.yaml -o c.yaml")


def test_a_file_on_standard_input_is_not_replaced():
    with Path("data.csv").open() as data:
        status, message = ending(start("-o data.csv", data="-", stdin=data))
    assert (status, "replace an input" in message) == (2, True)


@pytest.mark.parametrize(("stream", "data"), [(0, "-"), (1, "data.csv")])
def test_a_closed_stream(stream, data):
    status, message = ending(start("--json", data, preexec_fn=lambda: os.close(stream)))
    assert (status, "Bad file descriptor" in message) == (2, True)


@pytest.mark.parametrize(("words", "shown"), [("grow -h", "lambda"), ("show t.json", "<=")])
def test_a_terminal_that_lacks_characters(cli, words, shown):
    cli("grow data.csv -t y -o t.json")
    command = [sys.executable, "-m", "treeprune", *words.split()]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "COLUMNS": "100"}
    text = subprocess.check_output(command, env=environment).decode("cp1252")
    assert shown in text
    assert "\\u" not in text


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, names must be Unicode.")
def test_file_names_that_are_not_utf8(cli, monkeypatch):
    monkeypatch.setattr(notices, "propagate", False)  # parallel pytest cannot pass such a log on
    data, tree = Path("data.csv").rename(os.fsdecode(b"\xe9.csv")), Path(os.fsdecode(b"\xe9.json"))
    cli("grow", data, "-t y --report r.html -o", tree)
    assert "udce9.json" in cli("evaluate", tree, "--json --data", data).stdout


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("flags", ["-o tree.json", "-o -"])
def test_a_closed_pipe_is_no_error(closed_pipe, flags):
    status, message = ending(start(flags, stdout=closed_pipe))
    assert status == 128 + signal.SIGPIPE
    assert "Error" not in message


def test_the_tree_is_saved_although_nobody_reads_the_notices(closed_pipe):
    status, _ = ending(start("-o tree.json", stdout=closed_pipe, stderr=closed_pipe))
    assert status == 128 + signal.SIGPIPE
    assert file.load(Path("tree.json")).root.weight == 200
