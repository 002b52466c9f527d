import re

from builders import table, weather

import treeprune


def rules(frame, **settings):
    """Each rule's conditions, with its conclusion."""
    text = treeprune.grow(frame, "y", **settings).export("rules")
    found = re.findall(r"  if   (.*?)\n  then y = (.*?)\n", text, re.DOTALL)
    return {conditions.replace("\n  and  ", " and "): answer for conditions, answer in found}


def test_ranges_are_merged_and_one_rule_takes_the_gaps():
    assert rules(table(x=[1, 2, 3, 4, 5, 6], y="abbbcc")) == {
        "x ≤ 1.5": "a",
        "(1.5 < x ≤ 4.5 or missing)": "b",
        "x > 4.5": "c",
    }


def test_category_sets_are_merged_and_one_rule_takes_unseen_ones():
    assert rules(table(x="pppppqqrs", y="aaaaabbcc")) == {
        "(x = p or missing or unseen)": "a",
        "x = q": "b",
        "x in {r, s}": "c",
    }


def test_the_shorter_side_of_a_set_is_listed():
    assert rules(table(x="pqrs", y="aaab")) == {"(x ≠ s or missing)": "a", "x = s": "b"}


def test_a_split_on_whether_the_value_is_known():
    assert rules(table(x=[1, 2, None], y="aab")) == {"x is known": "a", "x is missing": "b"}


def test_thresholds_are_the_shortest_exact_text():
    assert "x > 0.0014" in rules(table(x=[0.0011, 0.0013, 0.0015], y="aab"))
    assert "x > 1.0000000000000002" in rules(table(x=[1 + 2**-52, 1 + 2**-51], y="ab"))
    assert "x > 2024-01-02" in rules(table(x=["2024-01-01", "2024-01-01", "2024-01-03"], y="aab"))


def test_coverage_and_precision():
    text = treeprune.grow(table(x=[0] * 6 + [1] * 4, y="aaaaaabbbc"), "y").export("rules")
    assert re.findall(r"coverage .*", text) == [
        "coverage 60.0% (6 rows), precision 100.0%",
        "coverage 40.0% (4 rows), precision 75.0%",
    ]


def test_regression_gives_the_value_and_its_error():
    text = treeprune.grow(table(x=[0, 0, 1], y=[1.5, 4.5, 9]), "y").export("rules")
    assert "(2 rows), RMSE 1.5000\n  if   (x ≤ 0.5 or missing)\n  then y = 3\n" in text


def test_blended_gaps_meet_no_rule():
    assert rules(weather(), algorithm="id3") == {
        "outlook = overcast": "yes",
        "outlook = rain and wind = calm": "yes",
        "outlook = rain and wind = windy": "no",
        "outlook = sunny and humidity = high": "no",
        "outlook = sunny and humidity = normal": "yes",
    }
    assert "blend" in treeprune.grow(weather(), "y", algorithm="id3").export("rules")


def test_text_cannot_pass_for_part_of_a_rule_or_drive_a_terminal():
    found = rules(table(x=["O'Neil, Jr", "missing", "\x1b[2J"], y="abc"), algorithm="id3")
    assert found == {'x = "O\'Neil, Jr"': "a", 'x = "missing"': "b", "x = \\x1b[2J": "c"}


def test_pooled_levels_are_named_once():
    frame = table(x=["common"] * 60 + [f"r{n:02}" for n in range(40)], y="a" * 60 + "b" * 40)
    assert rules(frame)["x in {(40 rare levels)}"] == "b"
    assert "The rare levels of x: r00, r01, " in treeprune.grow(frame, "y").export("rules")
