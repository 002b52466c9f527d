"""The tree in the terminal, and as JSON."""

import pytest
from builders import SAMPLES, TITANIC, grown, random_table, seeds, table, toy, weather, written
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from viewers import AWKWARD_COLUMN, AWKWARD_VALUES, awkward_table, staircase

from treeprune.render.terminal.outline import outline
from treeprune.tree.importance import importances


def shown(cli, frame, growth="", flags=""):
    cli("grow", written(frame), "-t y -o tree.json", growth)
    return cli("show tree.json", flags).stdout


def words(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_it_gives_ids_conditions_gaps_rows_shares_and_reasons(cli):
    assert words(shown(cli, toy()))[3:11] == [
        "0 all rows 10 0 60% 40%",
        "1 ├ x ≤ 7.5 * 7 0 86% 14%",
        "3 │ ├ x ≤ 4.5 * 4 0 100% 0% pure",
        "4 │ └ x > 4.5 3 0 67% 33%",
        "5 │ ├ x ≤ 5.5 1 1 0% 100% pure",
        "6 │ └ x > 5.5 * 2 0 100% 0% pure",
        "2 └ x > 7.5 3 1 0% 100% pure",
        "* Gaps go here too.",
    ]


def test_a_branch_folds_at_a_depth_below_its_top(cli):
    assert words(shown(cli, toy(), flags="--node 1 --depth 1"))[3:6] == [
        "1 x ≤ 7.5 7 0 86% 14%",
        "3 ├ x ≤ 4.5 * 4 0 100% 0% pure",
        "4 └ x > 4.5 3 0 67% 33% +2 leaves",
    ]
    assert "no node 99" in cli.refusal("show tree.json --node 99")


def test_a_leaf_names_the_method_that_cut_it(cli):
    text = shown(cli, toy(), "--prune manual --nodes 1")
    assert "1 ├ x ≤ 7.5 * 7 0 86% 14% manual" in words(text)


def test_gaps_are_named_where_training_had_them(cli):
    frame = table(x=[1, 2, 8, 9, None], y=[3, 3, 7, 7, 3])
    text = shown(cli, frame, "--task regression")
    assert "1 ├ x ≤ 5 or missing 3 3 pure" in words(text)
    assert "*" not in text


def test_an_imputed_gap_follows_the_mean_and_not_the_crowd(cli):
    text = shown(cli, table(x=[0, 0, 0, 1, 100], y="aaabb"), "--missing impute")
    assert "x > 0.5 or missing" in text
    assert "*" not in text


def test_shrunk_shares_are_shown_and_counts_stay(cli):
    # Each step of 1/2 from the root is divided by 1 + 4/4.
    text = shown(cli, table(x=[1, 1, 2, 2], y="aabb"), "--prune shrink --shrinkage 4")
    assert "2 a 75% 25% pure" in " ".join(text.split())
    leaf = cli.json("show tree.json")["tree"][1]
    assert (leaf["probabilities"], leaf["counts"]) == ([0.75, 0.25], [2, 0])


def test_values_far_from_zero_are_told_apart(cli):
    frame = table(x=[1, 2, 3, 4], y=[1e12, 1e12, 1e12 + 1, 1e12 + 1])
    assert "1,000,000,000,001" in shown(cli, frame, "--task regression")


def test_importances_are_shares_of_the_information_gained():
    # Outlook gains 0.2467 bits of 0.9403. Humidity and wind each gain 0.9710 on 5 of 14 days.
    found = {i.column: i.importance for i in importances(grown(weather(), algorithm="id3"))}
    expected = {"outlook": 0.2624, "humidity": 0.3688, "wind": 0.3688}
    assert found == pytest.approx(expected, abs=1e-4)


def test_chinese_columns_line_up(cli):
    cli("grow", SAMPLES / "watermelon_2.csv", "-t 好瓜 --algorithm id3 -o tree.json")
    lines = [line for line in cli("show tree.json").stdout.splitlines() if " = " in line]
    assert len(lines) > 10
    assert len({cell_len(line[: line.rindex("%")]) for line in lines}) == 1


@given(seeds, st.sampled_from(["cart", "c45"]), st.sampled_from([2, 6]))
def test_every_node_fits_eighty_columns(seed, algorithm, classes):
    frame = random_table(seed, rows=120, classes=classes, gaps=0.1, levels=12)
    tree = grown(frame.rename(columns={"c": "很长的中文列名" * 3}), algorithm=algorithm)
    lines = list(outline(tree, None, 999, width=80))
    assert max(map(cell_len, lines)) <= 80
    ids = [
        word for line in lines[3:] if (word := line[: lines[1].index("id") + 2].strip()).isdigit()
    ]
    assert list(map(int, ids)) == [node.id for node in tree.walk()]


def test_awkward_text_is_shown_exactly(cli):
    text = shown(cli, awkward_table(), "--algorithm id3")
    for value in AWKWARD_VALUES:
        assert f"{AWKWARD_COLUMN} = {value} " in text


def test_control_characters_do_not_reach_the_terminal(cli):
    text = shown(cli, table(**{"x\x1b[2J": ["p\x07", "q"]}, y=["a\x1b[31m", "b"]))
    assert "x\\x1b[2J = p\\x07" in text
    assert not set(text) & {"\x1b", "\x07"}


def test_depth_1499_folds_and_opens(cli):
    assert "Folded at depth 12" in shown(cli, staircase())
    lines = cli("show tree.json --depth 1499").stdout.splitlines()
    assert sum("pure" in line for line in lines) == 1500
    assert any("[1499]" in line for line in lines)
    assert max(map(cell_len, lines)) <= 80
    assert len(cli.json("show tree.json")["tree"]) == 2999


def test_one_leaf(cli):
    assert words(shown(cli, table(x=[1], y="a")))[3:] == ["0 all rows 1 a 100% pure"]
    assert cli.json("show tree.json")["importances"] == []


def test_json_has_exact_splits_and_statistics(cli):
    cli("grow", TITANIC, "-t Survived --features Sex,Age -o tree.json")
    root, women, men = cli.json("show tree.json --depth 1")["tree"]
    assert root["split"] == {
        "column": "Sex", "threshold": None, "categories": [["female"], ["male"]], "gaps": 1,
    }  # fmt: skip
    assert (root["parent"], root["children"], root["counts"]) == (None, [1, 2], [549, 342])
    assert (women["condition"], women["counts"], women["prediction"]) == (
        "Sex = female", [81, 233], "1",
    )  # fmt: skip
    assert men["folded"]

    shown(cli, table(x=[1.0000000000000002, 1.0000000000000004], y="ab"))
    assert cli.json("show tree.json")["tree"][0]["split"]["threshold"] == 1.0000000000000002
