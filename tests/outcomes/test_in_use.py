"""Counts, survival and quantiles through the commands and the exports."""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from builders import count_table, grown, outcome_table, survival_table, written
from pytest import approx

import treeprune

FLAGS = {"count": "--exposure t", "survival": "--event e --at 5,12.5", "quantile": "--quantile 0.7"}
COLUMNS = {
    "count": ["prediction", "rate", "leaf"],
    "survival": ["prediction", "median", "survival_5", "survival_12.5", "leaf"],
    "quantile": ["prediction", "leaf"],
}
GATES = {
    "count": ("--max-deviance", "deviance"),
    "survival": ("--min-concordance", "concordance"),
    "quantile": ("--max-pinball", "pinball"),
}


@pytest.mark.parametrize("task", FLAGS)
@pytest.mark.parametrize("growth", ["--max-depth 3 --missing fractional", "--min-leaf 1"])
def test_exports_give_what_predict_does(cli, task, growth, monkeypatch):
    monkeypatch.setattr("treeprune.export.python.program._READABLE_NODES", 20)
    frame = outcome_table(task, 1, 160, gaps=0.1)[0]
    new = frame[100:].drop(columns="y")
    if task == "count":
        new = new.assign(t=new.t.mask(new.index == 101))
    cli("grow", written(frame[:100]), f"-t y {FLAGS[task]} {growth} -o tree.json")
    text = cli("predict tree.json --data", written(new, "new.csv")).stdout
    expected, tree = pd.read_csv(io.StringIO(text)), treeprune.load("tree.json")
    assert list(expected) == COLUMNS[task]

    query, scope = tree.export("sql", columns=COLUMNS[task]), {}
    exec(tree.export("python"), scope)
    found = [pd.DataFrame(map(scope["predict_columns"], new.to_dict("records")))]
    found.append(pd.DataFrame(cli.json("predict tree.json --data new.csv")["predictions"]))
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("data", database, index=False)
        found.append(pd.read_sql(query, database))
    with duckdb.connect(config={"threads": 1}) as database:
        database.from_df(new).create("data")
        found.append(database.execute(query).df())
    for own in found:
        np.testing.assert_allclose(own[COLUMNS[task]].astype(float), expected, atol=1e-12)


def test_a_prediction_is_the_rate_times_the_exposure(cli):
    frame = pd.DataFrame({"x": 0, "y": [2, 4], "t": [1, 2]})
    cli("grow", written(frame), "-t y --exposure t -o tree.json")
    assert cli("predict tree.json --data data.csv").stdout.split()[1:] == ["2,2,0", "4,2,0"]
    result = cli("predict tree.json --data", written(frame[["x", "y"]], "bare.csv"))
    assert "one unit" in result.stderr
    assert result.stdout.split()[1:] == ["2,2,0", "2,2,0"]


@pytest.mark.parametrize("task", FLAGS)
def test_every_command_takes_the_outcome(cli, task):
    frame = outcome_table(task, 2, 200, gaps=0.1, weights=True)[0]
    data = written(frame.assign(g=frame.index // 2, day=frame.index))
    common = f"-t y {FLAGS[task]} --weight w --folds 2"
    cli("fit", data, common, "--group g --test-fraction 0.25 -o tree.json --report fit.html")
    compared = cli("compare", data, common, "--time day --methods ccp,rep --report all.html")
    assert "test D²" in compared.stdout or "test concordance" in compared.stdout
    assert cli.json("show tree.json")["task"] == task
    cli("splits tree.json")
    for to in ("svg", "dot", "mermaid", "html", "rules"):
        has_curves = 'class="curve" d="M0 0H' in cli(f"export tree.json --to {to}").stdout
        assert has_curves == ((task, to) == ("survival", "svg"))
    assert ('id="curves"' in Path("all.html").read_text(encoding="utf-8")) == (task == "survival")

    gate, figure = GATES[task]
    [scored] = cli.json("evaluate tree.json --data data.csv --by-leaf")["trees"]
    assert scored["scores"]["test"]["rows"] == 50
    value, step = scored["scores"]["test"][figure], 1e-3 if gate.startswith("--max") else -1e-3
    cli(f"evaluate tree.json --data data.csv --by-leaf {gate} {value + step}")
    cli(f"evaluate tree.json --data data.csv {gate} {value - step}", status=1)
    assert "works on classes" in cli.refusal("prune tree.json --method ebp")


@pytest.mark.parametrize(
    ("column", "value", "flags", "words"),
    [
        ("y", -1, "--task count", "line 4: the count in column 'y' is -1"),
        ("t", 0, "--exposure t", "line 4: the exposure in column 't' is 0"),
        ("t", -2, "--exposure t", "line 4: the exposure in column 't' is -2"),
        ("t", None, "--exposure t", "line 4: the exposure in column 't' is missing"),
        ("y", -1, "--event e", "line 4: the time in column 'y' is -1"),
        ("e", 2, "--event e", "line 4: the event in column 'e' is '2'"),
        ("e", 2, "--event e=1", "line 4: the event in column 'e' is '2'"),
        ("e", None, "--event e", "line 4: the event in column 'e' is missing"),
        ("e", 1, "--event e=7", "no row of 'e' is '7'"),
        ("e", 1, "--task survival", "needs --event"),
        ("e", 1, "--event y", "that is the target"),
        ("e", 1, "--event e --features e,x", "is the event"),
        ("e", 1, "--event e --exposure t", "cannot go with --exposure"),
        ("e", 1, "--quantile 0.5 --prune shrink", "not quantiles"),
        ("e", 1, "--quantile 0.5 --algorithm c45", "only classifies"),
    ],
)
def test_bad_input_is_refused(cli, column, value, flags, words):
    frame = pd.DataFrame({"x": range(6), "y": range(1, 7), "t": 1, "e": [0, 1] * 3}).astype(object)
    frame.loc[2, column] = value
    assert words in cli.refusal("grow", written(frame), "-t y", flags)


def test_a_time_beyond_the_follow_up_is_warned_of(cli):
    data = written(survival_table(1, 40))
    assert "beyond" in cli("grow", data, "-t y --event e --at 365").stderr
    assert "beyond" not in cli("grow", data, "-t y --event e --at 3").stderr


def test_a_leaf_that_a_refit_empties_has_the_curve_of_its_parent():
    frame = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 2, 7, 8], "e": 1})
    tree = treeprune.refit(grown(frame, event="e", max_depth=1, at=[1]), frame[:2])
    assert tree.outcome.output_columns()["survival_1"][1:].tolist() == [0.5, 0.5]


def test_any_value_can_be_named_the_event():
    frame = survival_table(3, 60)
    plain = grown(frame, event="e", max_depth=2)
    coded = frame.assign(e=frame.e + 1)
    assert grown(coded, event="e=2", max_depth=2).score(coded) == approx(plain.score(frame))


def test_small_whole_numbers_are_offered_as_counts(cli):
    frame = count_table(1, 40)
    assert "--task count" in " ".join(
        cli("grow", written(frame.assign(y=frame.y % 4)), "-t y").stderr.split()
    )


def test_an_edited_exposure_is_noticed(cli):
    frame = count_table(1, 60)
    cli("grow", written(frame), "-t y --exposure t -o tree.json")
    written(frame.assign(t=frame.t * 2))
    assert "differs" in cli.refusal("prune tree.json")


@pytest.mark.parametrize(("field", "value"), [("times", []), ("ended", [1e6]), ("exposure", 0)])
def test_damaged_survival_times_are_refused(cli, field, value):
    cli("grow", written(survival_table(1, 40)), "-t y --event e --max-depth 1 -o tree.json")
    content = json.loads(Path("tree.json").read_text())
    leaf = content["nodes"][1]
    leaf[field] = value * len(leaf[field]) if isinstance(value, list) else value
    Path("tree.json").write_text(json.dumps(content))
    assert "damaged" in cli.refusal("show tree.json")
