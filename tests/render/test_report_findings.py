"""What a report says was found: its opening, scores, importances and segments."""

import re

import numpy as np
import pytest
from builders import random_table, table, toy, written
from viewers import (  # noqa: F401 (fixtures)
    browser,
    card,
    ids,
    press,
    slide,
    text,
    texts,
    visit,
)

# ruff: noqa: F811 (tests take the imported fixtures)


@pytest.fixture
def split_rows(cli):
    """Training rows that cut at 4.5, and test rows of which the cut gets 4 of 5 right."""
    written(table(x=[1, 2, 3, 4, 5, 6, 7], z="pqpqpqp", y="aaaabbb"))
    written(table(x=[1, 2, 6, 7, 7], z="ppppp", y="aabba"), "test.csv")


def test_the_opening_gives_the_held_out_score_against_the_baseline(cli, visit, split_rows):
    cli("grow data.csv -t y --test test.csv --report report.html")
    page = visit("report.html")
    assert texts(page, "#findings p") == [
        "This tree predicts y by sorting rows into 2 groups (its leaves), by x.",
        "On 5 test rows that it was not grown on, it is right 80.0% of the time. "
        "For always answering “a”, the figure is 60.0%.",
    ]
    assert text(page, "#table .marked") == "test accuracy 5 rows 60.0% 80.0%"
    assert texts(page, "#scores b") == ["100.0%", "80.0%"]
    press(page, card(2))
    assert texts(page, "#node-figures tbody tr") == ["training 3 100.0%", "test 3 66.7%"]


def test_regression_is_scored_in_the_targets_own_units(cli, visit):
    # The tree is off by 30,000 on each test row, and the mean by 80,000.
    written(table(x=[1, 2], y=[100_000.5, 200_000.5]))
    written(table(x=[1, 2], y=[70_000.5, 230_000.5]), "test.csv")
    cli("grow data.csv -t y --test test.csv --report report.html")
    page = visit("report.html")
    assert re.search(r"off by 30,000 \(RMSE\).* is 80,000", text(page, "#findings"))
    assert texts(page, "#scores b") == ["0", "30,000"]
    assert "80,000" in page.locator("#chart text").all_text_contents()


def test_a_cross_validated_score_is_the_same_all_over_the_page(cli, visit):
    result = cli.json("fit", written(random_table(2, rows=120)), "-t y --folds 3 --report r.html")
    page, accuracy = visit("r.html"), result["after"]["scores"]["test"]["accuracy"]
    for place in ("#findings", "#table .marked", "#scores [data-part=cross-validated]"):
        assert f"{accuracy:.1%}" in text(page, place)


def test_a_comparison_says_why_it_recommends_a_method(cli, visit):
    # On the test rows, the full tree's extra splits mend one error of 40, which may be chance.
    frame = table(x=range(40), y="a" * 9 + "b" + "a" * 10 + "b" * 20)
    written(frame.assign(x=frame.x + 0.1), "test.csv")
    cli("compare", written(frame), "-t y --methods pep --test test.csv --report r.html")
    assert texts(visit("r.html"), "#findings p")[-1] == (
        "Of 2 methods, the one recommended is pep (pessimistic): its tree is the smallest whose "
        "score is within chance of the best. That was no pruning, with 4 leaves and accuracy "
        "100.0%."
    )


def test_the_baseline_of_a_comparison_covers_the_rows_that_its_folds_do(cli, visit):
    # rep leaves 7 rows to train on, of which 4 or 5 are a. Of all 10, 6 are.
    frame = table(x=[0] * 6 + [1] * 4, y="aaaaaabbbb")
    cli("compare", written(frame), "-t y --methods rep --validation-fraction 0.3 --report r.html")
    assert "always answering “a”, the figure is 60.0%" in text(visit("r.html"), "#findings")


def test_a_tree_off_the_path_is_on_the_chart_under_class_weights(cli, visit):
    # Cut at node 4, the tree misses only the b at 5, which weighs 0.5, in 10 rows.
    frame = toy().assign(y=list("aaaabaabbb"))
    cli(
        "grow", written(frame), "-t y --class-weight b=0.5 --prune manual --nodes 4 --report r.html"
    )
    assert text(visit("r.html"), "#scores [data-part=training]") == "0.05"


def test_columns_are_ranked_by_their_share_of_the_gain(cli, visit):
    # Of a sum of squares of 40, big takes 36 and small 4.
    frame = table(small=[0, 1, 0, 1], big=[0, 0, 1, 1], idle=[1] * 4, y=[0.5, 2.5, 6.5, 8.5])
    cli("grow", written(frame), "-t y --report report.html")
    assert text(visit("report.html"), "#importance dl") == "big 90% small 10%"


@pytest.fixture
def risky(cli):
    """Three segments, whose test rows have 1 event in 20, 3 in 4, and 2 in 16."""

    def rows(*counts):
        pairs = zip("pqr", counts, strict=True)
        parts = [(x, "bad" if at < k else "ok") for x, (k, n) in pairs for at in range(n)]
        return table(x=[x for x, _ in parts], y=[y for _, y in parts])

    written(rows((2, 50), (8, 10), (10, 40)))
    written(rows((1, 20), (3, 4), (2, 16)), "test.csv")


def test_a_risk_tree_has_segments_that_lead_to_its_leaves(cli, visit, risky):
    cli("grow data.csv -t y --algorithm id3 --test test.csv --report report.html")
    page = visit("report.html")
    assert texts(page, "#findings p") == [
        "This tree predicts the risk that y is bad by sorting rows into 3 groups (its leaves), "
        "by x.",
        "On 40 test rows that it was not grown on, the riskiest 10% of rows hold 50% of the "
        "events. Their rate is 75%, against 15% overall.",
    ]
    assert texts(page, "#segments tbody tr")[0] == "#2 x = q 10 80% 4 3 75% 30–95% 5.0 10% 50%"
    assert page.get_attribute("#gains .test[points]", "points") == "0,100 10,50 50,16.7 100,0 "
    assert text(page, "#key") == "risk of bad 4.0% 80%"
    slide(page, 0)
    page.click("#segments [data-node='3']")
    assert ids(page, ".selected") == {3}
    assert texts(page, "#node-figures tbody tr") == ["training 40 10 25%", "test 16 2 12%"]
    page.click("#gains [data-node='2']")
    assert ids(page, ".selected") == {2}
    press(page, card(1))
    marked = page.locator("#risks .marked").all()
    assert [mark.get_attribute("data-node") for mark in marked] == ["1", "1"]


def test_segments_of_training_rows_say_so(cli, visit, risky):
    cli("grow data.csv -t y --algorithm id3 --folds 2 --report report.html")
    page = visit("report.html")
    assert "training rows, which flatter it, the riskiest 10% of rows hold 40%" in text(
        page, "#findings"
    )
    assert "These are training rows" in text(page, "#segments")


def test_further_segments_are_shown_on_request(cli, visit):
    frame = table(x=np.repeat(list("abcdefgh"), 10), y=[int(at % 11 == 0) for at in range(80)])
    cli("grow", written(frame.assign(y=frame.y | (frame.index == 1))), "-t y --algorithm id3",
        "--folds 2 --report report.html")  # fmt: skip
    page = visit("report.html")
    assert page.locator("#segments tbody tr:visible").count() == 6
    page.click("#all-segments")
    assert page.locator("#segments tbody tr:visible").count() == 8
