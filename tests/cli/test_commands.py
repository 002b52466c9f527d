"""What grow, prune, evaluate and splits print, and how they end."""

from pathlib import Path

import pytest
from builders import SAMPLES, TITANIC, random_table, table, toy, written
from rich.cells import cell_len

from treeprune.settings.methods import METHODS, methods_for
from treeprune.tree import file


@pytest.fixture(autouse=True)
def trees(cli):
    """tree.json gets 3 of the 4 rows of new.csv right. line.json misses each of fresh.csv by 1."""
    written(toy())
    written(table(x=[2, 9, 10, 1], y="0111"), "new.csv")
    written(table(x=[1, 2, 3], y=[1.5, 3.5, 5.5]), "numbers.csv")
    written(table(x=[1, 3], y=[0.5, 6.5]), "fresh.csv")
    cli("grow data.csv -t y -o tree.json")
    cli("grow numbers.csv -t y -o line.json")


def test_json_has_the_promised_keys(cli):
    summary = {"depth", "nodes", "leaves", "scores"}
    grown, pruned = cli.json("grow data.csv -t y"), cli.json("prune tree.json")
    assert (grown["task"], grown["before"]) == ("classification", None)
    assert set(grown["after"]) == set(pruned["before"]) == set(pruned["after"]) == summary
    assert {"rows": 10, "accuracy": 1, "sse": 0, "r2": None}.items() <= (
        grown["after"]["scores"]["train"].items()
    )
    evaluated = cli.json("evaluate tree.json tree.json --data new.csv")["trees"]
    assert [set(tree) >= {"path", *summary} for tree in evaluated] == [True, True]
    compared = cli.json("compare data.csv -t y --methods pep")
    assert set(compared["methods"][compared["recommended"]]) >= {
        "algorithm",
        "method",
        "seconds",
        *summary,
    }


@pytest.mark.parametrize(
    ("arguments", "passing", "failing"),
    [
        ("tree.json --data new.csv --min-accuracy", 0.75, 0.751),
        ("tree.json --data new.csv --min-auc", 0.833, 0.834),
        ("tree.json --data new.csv --max-sse", 2, 1.99),
        ("tree.json --data new.csv --max-leaves", 4, 3),
        ("line.json --data fresh.csv --max-sse", 2, 1.99),
        ("line.json --data fresh.csv --max-rmse", 1, 0.99),
        ("line.json --data fresh.csv --min-r2", 0.888, 0.889),
    ],
)
def test_a_gate_sets_the_exit_status(cli, arguments, passing, failing):
    cli("evaluate", arguments, passing)
    result = cli("evaluate", arguments, failing, status=1)
    assert arguments.split()[-1] in result.stderr
    assert "rows" in result.stdout


def test_one_failing_tree_fails_the_gate_and_is_named(cli):
    cli("prune tree.json --max-leaves 2 -o small.json")
    result = cli.json("evaluate tree.json small.json --data new.csv --max-leaves 3", status=1)
    assert [bool(tree["failures"]) for tree in result["trees"]] == [True, False]


def test_an_undefined_figure_fails_its_gate(cli):
    written(table(x=[1, 2], y="00"), "one_class.csv")
    result = cli("evaluate tree.json --data one_class.csv --min-auc 0", status=1)
    assert "undefined" in result.stderr


def test_a_gate_judges_the_held_out_part_of_the_training_file(cli):
    written(random_table(1, 100))
    scores = cli.json("grow data.csv -t y --test-fraction 0.3 -o tree.json")["after"]["scores"]
    assert scores["train"]["accuracy"] > 0.95 > scores["test"]["accuracy"]
    cli("evaluate tree.json --data data.csv --min-accuracy 0.95", status=1)


REFUSALS = {
    "grow": "No data",
    "grow absent.csv -t y": "absent.csv",
    "grow data.csv": "--target",
    "grow numbers.csv -t yy": "'y'",
    "grow data.csv -t y --prune pesimistic": "'pessimistic'",
    "grow data.csv -t y --algorithm c5": "'c45'",
    "grow data.csv -t y --max-depth -1": "--max-depth",
    "grow data.csv -t y --criterion sse": "gini or entropy",
    "grow data.csv -t y --two-valued z=best": "'z'",
    "grow data.csv -t y --test-fraction 0.99": "none to train on",
    "grow data.csv -t y --test new.csv --test-fraction 0.2": "not both",
    "grow data.csv -t y -o data.csv": "input file",
    "grow data.csv -t y --test new.csv -o new.csv": "input file",
    "grow data.csv -t y -o - --json": "another output",
    "grow numbers.csv -t y --task regression --algorithm id3": "use --algorithm cart",
    "grow numbers.csv -t y --prune ebp": "pre, rep, ccp",
    "prune": "No tree",
    "prune absent.json": "absent.json",
    "prune data.csv": "not a tree file",
    "prune tree.json -m rep": "--validation",
    "prune tree.json -m budget": "--max-leaves",
    "prune tree.json -m manual": "--nodes",
    "prune tree.json --nodes 99": "no node 99",
    "prune tree.json --train new.csv": "differs",
    "prune tree.json -m pep --train absent.csv": "absent.csv",
    "prune tree.json -o data.csv": "input file",
    "prune line.json -m pep": "pre, rep, ccp",
    "prune line.json --loss brier": "SSE",
    "prune line.json -m cvp --split-score chi2": "gain",
    "evaluate --data new.csv": "No tree",
    "evaluate tree.json": "--data",
    "evaluate tree.json line.json --data new.csv": "apart",
    "evaluate line.json --data fresh.csv --min-accuracy 0.5": "--min-r2",
    "evaluate tree.json --data new.csv --min-accuracy 80": "--min-accuracy",
    "compare numbers.csv -t y --methods mdl": "pre, rep, ccp",
    "compare data.csv -t y --results table.xls": ".csv or .md",
    "compare data.csv -t y --results data.csv": "input file",
    "splits tree.json --node 99": "no node 99",
    "splits line.json --criterion gini": "sse",
}


@pytest.mark.parametrize(("command", "advice"), REFUSALS.items())
def test_bad_input_gets_one_message_that_says_what_to_do(cli, command, advice):
    assert advice in cli.refusal(command)


def test_an_unknown_flag_is_bad_usage(cli):
    assert "--max-depth" in cli("grow data.csv --max-dept 2", status=2).stderr


def test_a_tree_goes_through_a_pipe(cli):
    grown = cli("grow - -t y -o -", stdin=Path("data.csv").read_bytes())
    cli("prune - -m pep -o small.json", stdin=grown.stdout_bytes)
    assert file.load(Path("small.json")).n_leaves == 2


def test_quiet_keeps_only_warnings(cli):
    assert cli("grow data.csv -t y -q").stderr == ""
    assert cli("grow data.csv -t y -q --max-depth 0").stderr.startswith("Warning: ")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("grow data.csv -t y --max-depth 0", "--max-depth"),
        ("grow data.csv -t y --min-gain 1", "gains"),
        ("grow data.csv -t y --min-leaf 6", "--min-leaf"),
        ("prune tree.json -m chi2", "p-value"),
        ("prune tree.json --se 100", "held-out rows"),
    ],
)
def test_a_lone_root_is_explained(cli, command, reason):
    [warning] = [line for line in cli(command).stderr.splitlines() if "Only the root" in line]
    assert reason in warning


def test_ccp_marks_its_choice_in_the_table_of_sizes(cli):
    [line] = [line for line in cli("prune tree.json").stdout.splitlines() if "◀ chosen" in line]
    assert int(line.split()[0]) == cli.json("prune tree.json")["after"]["leaves"]


def test_node_ids_survive_pruning_and_leaves_say_what_cut_them(cli):
    cli("prune tree.json --nodes 4 -o tree.json")
    reasons = {node.id: node.reason for node in file.load(Path("tree.json")).walk()}
    assert reasons == {0: None, 1: None, 2: "pure", 3: "pure", 4: "manual"}


def test_a_limit_on_leaves_holds_whatever_the_method(cli):
    assert cli.json("prune tree.json -m merge --max-leaves 2")["after"]["leaves"] == 2


@pytest.mark.parametrize("method", methods_for("classification"))
def test_every_method_explains_itself_within_80_columns(cli, method):
    grow = "-t 好瓜 --algorithm id3 --validation-fraction 0.3 --explain --prune"
    size = {"budget": "--max-leaves 2", "manual": "--nodes 0"}.get(method, "")
    text = cli("grow", SAMPLES / "watermelon_2_missing.csv", grow, method, size).stdout
    assert f"{method}: " in text
    assert METHODS[method].title in text
    assert max(map(cell_len, text.splitlines())) <= 80


def test_chinese_text_lines_up(cli):
    cli("grow", SAMPLES / "watermelon_3.csv", "-t 好瓜 --algorithm id3 -o tree.json")
    assert len({cell_len(line) for line in cli("splits tree.json").stdout.splitlines()[1:-1]}) == 1


def test_splits_rates_the_rows_of_the_node_asked_for(cli):
    result = cli.json("splits tree.json --node 4")
    [candidate] = result["candidates"]
    assert (result["weight"], candidate["threshold"]) == (3, 5.5)
    assert [candidate["gain"], result["impurity"]] == pytest.approx([4 / 9, 4 / 9])


def test_a_flag_that_no_method_reads_is_refused_but_a_config_may_hold_it(cli):
    cli("grow", TITANIC, "-t Survived -o full.json")
    assert "--alpha applies only when pruning by ccp" in cli.refusal(
        "prune full.json -m pep --alpha 0.5"
    )
    assert "--algorithm distilled" in cli.refusal("grow", TITANIC, "-t Survived --favor accuracy")
    assert "by ebp" in cli.refusal("compare", TITANIC, "-t Survived --methods pep --no-raising")
    Path("shared.yaml").write_text("alpha: 0.5")
    cli("prune full.json -m pep -c shared.yaml")
