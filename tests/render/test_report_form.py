"""The form for trying values, held to what `predict` says of the same rows."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from builders import random_table, table, toy, written
from viewers import browser, card, ids, outside, press, slide, text, texts, visit  # noqa: F401 (fixtures)

# ruff: noqa: F811 (tests take the imported fixtures)

# Fills in each row as a reader would, by the names that the form shows, and reads the result.
TRY_ROWS = """rows => rows.map(row => {
    for (const label of document.querySelectorAll("#form label")) {
        const input = label.control, value = row[label.querySelector(".name").textContent];
        const options = [...(input.options ?? [])];
        const named = text => options.find(option => option.text.startsWith(text));
        const option = options.find(option => option.text === value)
            ?? named(value.startsWith("rare") ? "(one of" : "(a value that training never saw");
        input.value = option ? option.value : value;
    }
    document.getElementById("form").dispatchEvent(new Event("input"));
    return ["prediction", "route"].map(id => document.getElementById(id).textContent);
})"""


def assert_agrees_with_predict(cli, page, rows):
    cli("predict tree.json --data", written(rows, "new.csv"), "-o made.csv")
    made = pd.read_csv("made.csv")
    cells = pd.read_csv("new.csv", dtype=str, keep_default_na=False).to_dict("records")
    press(page, "#try")
    results = page.evaluate(TRY_ROWS, cells)
    assert len({route for _, route in results}) > 3
    for (answer, route), (_, expected) in zip(results, made.iterrows(), strict=True):
        if leaf := re.match(r"From leaf #(\d+)", route):
            assert int(leaf[1]) == expected["leaf"]
        else:
            assert route.startswith("A blend")
        shown = answer.split()[0]
        if isinstance(expected["prediction"], str):
            assert shown == expected["prediction"]
        else:
            assert float(shown) == pytest.approx(expected["prediction"], abs=1e-3)
    return [answer for answer, _ in results], made


@pytest.mark.parametrize(
    ("classes", "settings"),
    [
        (3, ""),
        (3, "--missing impute --prune ebp"),
        (3, "--algorithm c45 --costs k1:k0=4,k2:k1=3 --prune pep"),
        (2, "--algorithm id3 --cutoff 0.3 --prune shrink --shrinkage 5"),
        (0, "--missing fractional --max-leaves 12"),
    ],
)
def test_the_form_predicts_as_predict_does(cli, visit, classes, settings):
    frame = random_table(3, rows=200, classes=classes, gaps=0.05)
    cli("grow", written(frame), "-t y -o tree.json --folds 2 --report report.html", settings)
    rows = random_table(4, rows=40, gaps=0.25, levels=5).drop(columns="y")
    rows.loc[:4, "b"] = [0.5, 1.5, 2.5, 3.5, 4.5]  # on the thresholds
    answers, made = assert_agrees_with_predict(cli, visit("report.html"), rows)
    if "--cutoff" in settings:
        risks = [float(answer.split("risk ")[1].strip("<>%")) / 100 for answer in answers]
        assert risks == pytest.approx(made.filter(like="k1").iloc[:, 0].tolist(), abs=0.011)


def clock_table(seed, rows):
    rng = np.random.default_rng(seed)
    day, minute, second, hour, level = (rng.integers(0, 60, rows) for _ in range(5))
    return table(
        day=[f"2024-0{1 + own // 25}-{1 + own % 25:02}" for own in day],
        seen=[f"2024-03-01T{own // 3:02}:{own:02}" for own in hour],
        clock=[f"{own // 3:02}:{own:02}" for own in minute],
        took=[f"{own}:{own:02}:{own:02}" for own in second],
        town=[f"rare{own}" if own > 25 else f"town{own % 2}" for own in level],
        y=np.where(
            (day > 30) ^ (minute > 20) ^ (second > 40) ^ (hour > 9) ^ (level > 25), "a", "b"
        ),
    )


def test_dates_times_durations_and_rare_levels(cli, visit):
    frame = clock_table(0, 400)
    cli("grow", written(frame), "-t y -o tree.json")
    cli("export tree.json -o tree.html")
    page = visit("tree.html")
    assert page.locator("#form [type=date], #form [type=datetime-local]").count() == 2
    assert page.locator("#form [pattern]").count() == 2
    assert_agrees_with_predict(cli, page, frame[:30])


def test_typing_lights_the_path_and_follows_the_slider(cli, visit):
    cli("grow", written(toy()), "-t y --report report.html")
    page = visit("report.html")
    page.click("#try")
    assert "Blank, so taken as missing: x." in text(page, "#route")
    page.get_by_label("x", exact=True).press_sequentially("5")
    assert (text(page, "#prediction"), ids(page, ".cell.lit")) == ("y = 1 · 100%", {0, 1, 4, 5})
    assert outside(page, ".selected .card", "#viewport") == []
    slide(page, 1)
    assert (text(page, "#prediction"), text(page, "#route")) == ("y = 0 · 86%", "From leaf #1.")
    page.get_by_label("x", exact=True).press_sequentially("e")
    assert text(page, "#route") == "Finish or clear x."
    page.click("text=Clear >> nth=0")
    assert "Blank" in text(page, "#route")


def test_the_form_asks_only_what_the_tree_uses_and_gives_units(cli, visit):
    csv = "load,rate,idle,y\n1 kg,10%,1,a\n2 kg,10%,1,a\n8 kg,10%,1,b\n9 kg,10%,1,b\n9 kg,50%,1,c\n"
    cli("grow", written(pd.read_csv(io.StringIO(csv))), "-t y --report report.html")
    page = visit("report.html")
    press(page, "#try")
    assert texts(page, "#form label:visible") == ["load (kg)", "rate (0.15 for 15%)"]
    slide(page, 1)
    assert texts(page, "#form label:visible") == ["load (kg)"]


def test_a_path_that_leaves_the_page_gives_no_prediction(cli, visit):
    cli("grow", written(toy()), "-t y -o tree.json")
    cli("export tree.json --depth 1 -o tree.html")
    page = visit("tree.html")
    press(page, "#try")
    page.fill("#form input", "2")
    assert text(page, "#form output") == "No prediction The path leaves this page at node #1."


def test_a_selected_cards_details_come_out_from_under_the_form(cli, visit):
    cli("grow", written(random_table(0, rows=80)), "-t y -o tree.json")
    cli("export tree.json -o tree.html")
    page = visit("tree.html", {"width": 360, "height": 500})
    page.click("#try")
    press(page, card(0))
    assert outside(page, "#node-name", "aside") == []
