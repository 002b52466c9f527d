"""The worked pages of the docs, run as they are written."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import yaml
from builders import ROOT, SAMPLES
from engines import read_frame
from test_docs import comparable


def blocks(page, kinds):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```(?:{kinds})\n(.*?)```", text, re.DOTALL)


def test_from_a_file_to_segments_to_sql(cli):
    shutil.copytree(SAMPLES, "sample_data")
    for block in blocks("risk.md", "console|sh"):
        command, _, shown = block.removeprefix("$ ").partition("\n")
        printed = comparable(cli(command.removeprefix("treeprune")).stdout)
        assert all(piece.strip() in printed for piece in comparable(shown).split("…"))
    later = read_frame("sample_data/generated/defaults_later.csv")
    with closing(sqlite3.connect(":memory:")) as database:
        later.to_sql("data", database)
        scored = pd.read_sql(Path("risk.sql").read_text(encoding="utf-8"), database)
    assert scored.loan_id.tolist() == later.loan_id.tolist()
    assert (
        scored.leaf.value_counts().to_dict()
        == pd.read_csv("segments.csv", index_col="leaf").test_rows.to_dict()
    )


def test_the_ci_job_exports_a_good_tree_and_stops_at_a_poor_one(cli):
    [job] = blocks("held-out.md", "yaml")
    steps = [step.get("run", "") for step in yaml.safe_load(job)["jobs"]["tree"]["steps"]]
    train, gate, export = (
        run.removeprefix("treeprune") for run in steps if run.startswith("treeprune")
    )
    shutil.copy(SAMPLES / "generated" / "defaults.csv", "history.csv")
    shutil.copy(SAMPLES / "generated" / "defaults_later.csv", "latest.csv")
    cli("grow history.csv --target default --prune ccp -o current.json")
    cli(train, "--no-estimate")
    cli(gate)
    cli(export)
    assert "probability_yes" in Path("score.sql").read_text(encoding="utf-8")
    cli(train, "--no-estimate --features purpose,income")
    assert "worse than" in cli(gate, status=1).stderr
