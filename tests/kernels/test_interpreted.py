"""The kernels give the same bytes uncompiled, where Python also checks every index."""

import ast
import json
import os
import shutil
import subprocess
import sys

import kernel_tour
import pytest
from builders import ROOT

from treeprune import kernels


@pytest.fixture(scope="module")
def interpreted(tmp_path_factory):
    """The tour's report, from a copy of the package without its built modules."""
    folder = tmp_path_factory.mktemp("interpreted")
    built = shutil.ignore_patterns("*.so", "*.pyd", "*.c")
    shutil.copytree(ROOT / "treeprune", folder / "treeprune", ignore=built)
    process = subprocess.run(
        [sys.executable, kernel_tour.__file__],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(folder)},
        stdout=subprocess.PIPE,
        check=True,
    )
    report = json.loads(process.stdout)
    assert not report["compiled"]
    return report


@pytest.mark.skipif(not kernels.compiled(), reason="There are no compiled kernels to compare with.")
def test_both_kinds_of_kernel_give_the_same_trees(interpreted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert kernel_tour.tour() == interpreted["results"]


def test_the_tour_visits_every_kernel(interpreted):
    defined = {
        f"{path.stem}.{node.name}"
        for path in (ROOT / "treeprune" / "kernels").glob("[!_]*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.FunctionDef)
    }
    assert defined - set(interpreted["called"]) == set()
