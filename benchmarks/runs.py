"""Running one contestant in a process of its own, which also gives its peak memory."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Timer
from time import perf_counter

from benchmarks.learners import LEARNERS, TEST_ROWS
from benchmarks.shapes import table

TREEPRUNE = Path(sys.executable).with_name("treeprune")
FOLDER = Path("out/bench")
WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
_R_PACKAGES = {"rpart": "rpart", "c50": "C50", "partykit": "partykit"}
# A peer is stopped after this many seconds, and some more for loading its rows.
limit, _LOADING = 120.0, 15.0


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float
    leaves: int | None = None
    score: float | None = None


def process(*command, patient=False, silent=False):
    """A whole process's time and peak memory, and what it printed. None if it ran out of time."""
    start = perf_counter()
    stdout = subprocess.DEVNULL if silent else subprocess.PIPE
    child = subprocess.Popen(list(map(str, command)), stdout=stdout, text=True)
    alarm = Timer(limit + _LOADING, child.kill)
    if not patient:
        alarm.start()
    printed = "" if silent else child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    alarm.cancel()
    seconds, child.returncode = perf_counter() - start, os.waitstatus_to_exitcode(status)
    if not patient and seconds > limit + _LOADING:
        return None, ""
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return Result(seconds, usage.ru_maxrss * unit / 1e6), printed


def command_line(words, repeats=1):
    """The fastest of some runs of a treeprune command."""
    results = [process(TREEPRUNE, *words, "-q", patient=True, silent=True) for _ in range(repeats)]
    return min((result for result, _ in results), key=lambda result: result.seconds)


@cache
def is_installed(learner):
    if learner in _R_PACKAGES:
        check = ["Rscript", "-e", f"library({_R_PACKAGES[learner]})"]
        return (
            bool(shutil.which("Rscript"))
            and not subprocess.run(check, capture_output=True).returncode
        )
    if learner == "j48":
        return bool(shutil.which("java")) and WEKA.exists()
    return find_spec(learner) is not None


def csv_file(shape, rows, seed=0):
    """Written once, by another process: a child's peak memory starts from its parent's."""
    path = FOLDER / f"{shape}_{rows}_{seed}.csv"
    if not path.exists():
        process(sys.executable, "-m", "benchmarks.runs", shape, rows, seed, path, patient=True)
    return path


def in_memory(learner, job, shape, rows):
    """The time of the learner's own call, with the rows already loaded."""
    if learner in LEARNERS:
        command = sys.executable, "-m", "benchmarks.learners", learner, job, shape, rows
    elif learner in _R_PACKAGES:
        files = csv_file(shape, rows), csv_file(shape, TEST_ROWS, seed=1)
        command = "Rscript", Path(__file__).with_name("learners.R"), learner, job, *files
    else:
        j48 = "weka.classifiers.trees.J48"
        command = "java", "-cp", WEKA, j48, "-t", csv_file(shape, rows), "-no-cv"
    whole, printed = process(*command, patient=learner == "treeprune")
    if whole is None:
        return None
    if learner != "j48":
        return Result(megabytes=whole.megabytes, **json.loads(printed.splitlines()[-1]))
    seconds = re.search(r"build model: ([\d.]+)", printed)[1]
    leaves = re.search(r"Leaves\s*:\s*(\d+)", printed)[1]
    return Result(float(seconds), whole.megabytes, int(leaves))


if __name__ == "__main__":
    shape, rows, seed, path = sys.argv[1:]
    FOLDER.mkdir(parents=True, exist_ok=True)
    draft = Path(path).with_suffix(".tmp")
    table(shape, int(rows), int(seed)).to_csv(
        draft, index=False, float_format=None if shape in ("export", "targets") else "%.6f"
    )
    draft.replace(path)
