"""Run the main job with the treeprune that is installed beside this Python, in an empty folder.

Usage: python scripts/main_job.py compiled|interpreted
"""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

SAMPLES = Path(__file__).resolve().parents[1] / "sample_data"
TREEPRUNE = Path(sysconfig.get_path("scripts"), "treeprune")


def require(holds: object, problem: str) -> None:
    if not holds:
        sys.exit(f"Failed: {problem}")


def main_job(kernels: str, folder: str) -> str:
    def run(*words: str | Path) -> str:
        done = subprocess.run([TREEPRUNE, *words], cwd=folder, capture_output=True)
        require(not done.returncode, f"{words}\n{done.stderr.decode(errors='replace')}")
        return done.stdout.decode(errors="replace")

    version = run("--version").strip()
    require(f"({kernels} kernels)" in version, f"{version} should be {kernels}")
    require("--method" in run("prune", "--help"), "the help lacks its options")
    run("grow", SAMPLES / "titanic.csv", "-t", "Survived", "--test-fraction", "0.25", "-o", "full")
    pruning = json.loads(run("prune", "full", "-o", "pruned", "--report", "report.html", "--json"))
    before, after = pruning["before"], pruning["after"]
    require(1 < after["leaves"] < before["leaves"] / 2, f"pruning left {after['leaves']} leaves")
    require(after["scores"]["test"]["accuracy"] > 0.75, "the pruned tree is inaccurate")
    require("Sex = female" in run("show", "pruned"), "show lacks the first split")
    run("export", "pruned", "-o", "tree.svg")
    require(ElementTree.parse(Path(folder, "tree.svg")).getroot().tag.endswith("svg"), "no SVG")
    # A small table, so that the interpreted kernels finish too.
    fitted = run("fit", SAMPLES / "loan.csv", "-t", "approved", "--no-estimate", "--json")
    require(json.loads(fitted)["after"]["leaves"] > 1, "fit found no split")
    return f"{version}: {before['leaves']} leaves pruned to {after['leaves']}"


if __name__ == "__main__":
    with TemporaryDirectory() as empty:
        print(main_job(sys.argv[1], empty))
