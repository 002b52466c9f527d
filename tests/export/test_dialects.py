"""Each dialect's query gives what `predict` gives, row for row, in an engine of that dialect."""

from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from builders import table
from engines import AWKWARD, assert_same_columns, awkward_table, predicted_columns
from servers import ENGINES, started

import treeprune


@pytest.fixture(scope="module", params=ENGINES)
def engine(request):
    with started(request.param) as running:
        yield running


def answers(engine, tree, frame, **settings):
    """The query's columns, in the order of the frame's rows."""
    query = tree.export("sql", dialect=engine.dialect, keep="row", **settings)
    found = engine.answers(query, frame.assign(row=range(len(frame))))
    order = np.argsort(found.pop("row"))
    return {name: [values[at] for at in order] for name, values in found.items()}


def classes(engine, tree, cells):
    """One letter for each cell of the column x, and - for NULL."""
    frame = cells if isinstance(cells, pd.DataFrame) else pd.DataFrame({"x": cells})
    return "".join(label or "-" for label in answers(engine, tree, frame)["prediction"])


def assert_both_give(expected, engine, tree, cells):
    assert "".join(tree.predict(pd.DataFrame({"x": cells}))) == expected
    assert classes(engine, tree, cells) == expected


@pytest.mark.parametrize(
    ("n_classes", "options"),
    [
        (3, {"algorithm": "cart"}),
        (2, {"algorithm": "id3", "max_depth": 2}),
        (3, {"algorithm": "c45", "costs": {"dir\\": {"[/red]": 6}}}),
        (0, {"missing": "fractional", "max_depth": 4}),
    ],
)
def test_every_column_matches_predict(engine, n_classes, options):
    tree = treeprune.grow(awkward_table(1, n_classes), "y", **options)
    later = awkward_table(2, n_classes, levels=len(AWKWARD))
    expected = predicted_columns(tree, later)
    assert_same_columns(answers(engine, tree, later, columns=list(expected)), expected)


def test_a_blend_of_many_classes(engine):
    frame = table(x=np.arange(60) % 30, z=np.arange(60) % 7, y=[f"k{n % 30}" for n in range(60)])
    tree = treeprune.grow(pd.concat([frame, frame[:1]]), "y", missing="fractional")
    assert "utility_29" in tree.export("sql")
    assert classes(engine, tree, table(x=[None, 4.0], z=[1, 1])) == "k0k4"


def test_a_deep_tree(engine):
    frame = table(x=range(150), y="ab" * 75)
    assert classes(engine, treeprune.grow(frame, "y"), frame.x) == "ab" * 75


def test_codes_that_differ_in_case_or_accent_stay_apart(engine):
    tree = treeprune.grow(table(x=["AA", "Aa", "aa", "áa", *["zz"] * 5], y="abcdeeeee"), "y")
    assert_both_give("abcdee", engine, tree, ["AA", "Aa", "aa", "áa", "aA", "àa"])


@pytest.fixture(scope="module")
def colours():
    x = ["male", "dark red", "Élan", "東京", None, *["rest"] * 6]
    return treeprune.grow(table(x=x, y="abcdgrrrrrr"), "y", algorithm="id3", missing="direction")


def test_new_spellings_of_a_category_are_known(engine, colours):
    cells = ["male.", "MALE", " Male\t", "male\xa0", "ｍａｌｅ", "dark   red", "Dark\tRed.", "élan"]
    cells += ["E\u0301lan", "東京 "]
    assert_both_give("aaaaabbccd", engine, colours, cells)


def test_other_texts_are_unseen_or_gaps(engine, colours):
    cells = ["mAlE", "male..", "darkred", "Zürich", "大阪", "Москва", "(missing)", "", " ", None]
    assert "".join(colours.predict(table(x=cells)))[:7] == "r" * 7
    assert classes(engine, colours, cells) == "".join(colours.predict(table(x=cells)))


def test_a_spelling_that_sql_cannot_normalise_gets_no_prediction(engine, colours):
    cells = ["ｍale", "𝐦ale", "male\r", "ma\u200ble", "dark" + " " * 40 + "red", "reſt"]
    assert "".join(colours.predict(table(x=cells))) == "aaaabr"
    assert classes(engine, colours, cells) == "------"


def test_many_categories_and_rare_ones(engine):
    x = [f"v{n}" for n in range(40)] * 12 + [f"rare{n}" for n in range(30)]
    tree = treeprune.grow(table(x=x, y="ab" * 240 + "c" * 30), "y")
    assert tree.schema.columns[0].pooled
    assert_both_give("ababcc", engine, tree, ["v0", "v1", "v38", "v39", "rare7", "RARE8"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01", "2.5", "2.50", "7.00", "1", "1.0", "2.5.", "-"], "abbcrarr"),
        ([1, 7, 8], "acr"),
        ([1.0, 2.5, 7.0, 7.5], "abcr"),
        ([Decimal("1.000"), Decimal("2.500")], "ab"),
    ],
)
def test_numeric_codes_match_by_value_only_where_they_are_numbers(engine, cells, expected):
    frame = table(x=["01", "2.5", "7", *["9"] * 4], y="abcrrrr")
    assert_both_give(expected, engine, treeprune.grow(frame, "y", categorical="x"), cells)


def test_the_text_true_is_not_yes(engine):
    tree = treeprune.grow(table(x=["yes", "no", "no"], y="abb"), "y")
    assert_both_give("ab", engine, tree, ["yes", "true"])


@pytest.mark.parametrize("cells", [[True, False], [1, 0], ["TRUE", "false"]], ids=str)
def test_booleans(engine, cells):
    frame = table(x=["true", "false", None, None, None], y="abccc")
    assert_both_give("ab", engine, treeprune.grow(frame, "y"), cells)


def test_numbers_of_every_type_meet_a_threshold_exactly(engine):
    tree = treeprune.grow(table(x=[0.1, 0.1, 0.7, 0.7], y="aabb"), "y", algorithm="c45")
    assert tree.root.split.threshold == 0.1
    assert_both_give("ab", engine, tree, [0.1, float(np.nextafter(0.1, 1))])
    assert_both_give("ab", engine, tree, [0, 1])
    assert classes(engine, tree, [Decimal("0.100"), Decimal("0.101")]) == "ab"
    assert_both_give("ab", engine, tree, ["0.1", "10"])
    if "sqlite" not in engine.name:  # which has no such type
        assert classes(engine, tree, np.array([0.1, 0.11], np.float32)) == "ab"


def test_nan_is_a_gap(engine):
    if engine.name == "mariadb":
        pytest.skip("it has no NaN")
    tree = treeprune.grow(table(x=[1, 2, None, None], y="abcc"), "y")
    rows = [(np.nan,), (-np.inf,), (np.inf,)]
    _, found = engine.run(tree.export("sql", dialect=engine.dialect), {"x": "float"}, rows)
    assert [label for (label,) in found] == ["c", "a", "b"]


def test_text_that_is_no_number_gets_no_prediction(engine):
    tree = treeprune.grow(table(x=[2, 10], y="ab"), "y")
    if engine.name in ("postgres", "duckdb", "default in duckdb"):
        with pytest.raises(Exception, match="10 kg"):
            classes(engine, tree, ["10 kg"])
    else:
        assert classes(engine, tree, ["10 kg", "many", "", "10"]) == "---b"


def test_text_with_a_thousands_point_gets_no_prediction(engine):
    tree = treeprune.grow(table(x=["2,5", "1.000,5"], y="ab"), "y")
    assert classes(engine, tree, ["1.200", "3"]) == "-a"
    assert classes(engine, tree, [1.2, 1200.5]) == "ab"


@pytest.fixture(scope="module")
def days():
    """It cuts at 06:00 UTC, in the hour that New York's clocks go through twice."""
    x = pd.to_datetime(["2024-11-03 05:00", "2024-11-03 07:00", None])
    return treeprune.grow(table(x=x, y="abc"), "y")


def test_dates_do_not_depend_on_the_zone_of_the_session(engine, days):
    moments = pd.to_datetime(
        ["2024-11-03 05:30", "2024-11-03 06:00", "2024-11-03 06:00:00.000001", None], format="mixed"
    )
    assert_both_give("aabc", engine, days, moments)
    assert_both_give("aabc", engine, days, moments.tz_localize("UTC"))
    assert_both_give("abc", engine, days, [date(2024, 11, 3), date(2024, 11, 4), None])
    texts = ["2024-11-03", "2024-11-03T06:00:00Z", "2024-11-03T06:01", ""]
    assert_both_give("aabc", engine, days, texts)


def test_dates_in_other_forms_are_read_or_get_no_prediction(engine, days):
    zoned = ["2024-11-03 01:00:00-05:00", "2024-11-03 11:30:00.000001+05:30"]
    assert classes(engine, days, zoned) == ("ab" if engine.dialect else "--")
    assert classes(engine, days, ["03/11/2024", "2024-11-03 05:00 pm", "soon"]) == "---"


def test_times_of_day(engine):
    x = ["08:00", "10:00", "18:00", None]
    tree = treeprune.grow(table(x=x * 2, y="abcd" * 2), "y")
    assert tree.schema.columns[0].kind == "time"
    assert_both_give("abcd", engine, tree, [time(9), time(9, 0, 0, 1), time(23, 59), None])
    assert_both_give("abcd", engine, tree, ["9:00", "9:00:01", "25:10", ""])
    assert classes(engine, tree, ["5:30 pm", "9h30", "930", ":30", "9:3x"]) == "-----"


def test_durations(engine):
    x = [timedelta(minutes=1), timedelta(minutes=3), timedelta(days=2), None]
    tree = treeprune.grow(table(x=x, y="abcd"), "y")
    cells = [timedelta(minutes=2), timedelta(seconds=120.5), timedelta(days=1), timedelta(days=3)]
    assert_both_give("abbcd", engine, tree, [*cells, None])
    assert_both_give("abbc", engine, tree, ["2:00", "0:02:01", "1 days 00:00:00", "50:00:00"])
    assert classes(engine, tree, ["1h 30m", "-0:02:00", "2 days and more"]) == "---"
    assert classes(engine, tree, [60_000_000_000]) == "-"


@pytest.mark.parametrize(
    ("trained", "held"),
    [
        (["60.5 kg", "75 kg", "90 kg"], [60.5, 75.0, 90.0]),
        (["60 kg", "75 kg", "90 kg"], ["60kg", " 82.5 kg", "82.6"]),
        (["$950", "$1,200.50", "$2,000,000"], ["$-3", "$1,200", "$1,999,999.5"]),
        (["7,5 €", "900 €", "1.200,5 €"], ["7,25 €", "900 €", "1.200 €"]),
        (["7%", "9%", "150%"], ["8%", "8.1 %", "0.9"]),
        (["01744", "02139", "10001"], ["01744", "02139", "10001"]),
        (["01744", "02139", "10001"], [1744, 2139, 10001]),
        (["18-24", "25-34", "35+"], ["18-24", "25-34", "35+"]),
    ],
    ids=lambda cells: ascii(cells[0]),
)
def test_units_padded_codes_and_bands(engine, trained, held):
    assert_both_give("abc", engine, treeprune.grow(table(x=trained * 2, y="abc" * 2), "y"), held)


def test_a_number_with_the_unit_in_another_form_gets_no_prediction(engine):
    tree = treeprune.grow(table(x=["2.5 m", "1,000.5 m"] * 2, y="abab"), "y")
    assert classes(engine, tree, ["1,20 m", "about 3 m", "m", None, "3 m"]) == "---aa"


def test_the_longest_readings_fit_under_a_blend_of_many_classes(engine):
    rng = np.random.default_rng(0)
    frame = table(
        took=pd.to_timedelta(rng.integers(1, 900, 90), "m"),
        day=pd.to_datetime(rng.integers(1, 900, 90), unit="D"),
        code=rng.choice(["1", "2.5", "no code", "n a", "x"], 90),
        price=rng.choice(["$1,200.5", "$3", "$70"], 90),
        y=[f"k{n % 18}" for n in range(90)],
    )
    tree = treeprune.grow(frame, "y", missing="fractional", categorical="code")
    assert len(tree.used_columns) == 4 and "utility_17" in tree.export("sql")
    later = frame[:8].mask(np.eye(8, 5, dtype=bool))
    assert answers(engine, tree, later) == {"prediction": list(tree.predict(later))}


def test_names_and_text_stay_text(engine):
    names = ["a`b", 'c"d', "e'f", "g]h", "dir\\", "*/ --", "年龄", "order", "a\nb", "a_b_value"]
    texts = ["${env:HOME}", "'; DROP TABLE data; --", "\\'", "{x}", "%s", "a\\\nb"]
    frame = pd.DataFrame(np.eye(len(names) + 1)[:, 1:], columns=names)
    frame["y"] = (texts * 2)[: len(frame)]
    tree = treeprune.grow(frame, "y")
    assert answers(engine, tree, frame) == {"prediction": list(frame.y)}
    frame = table(x=texts, y="abcdef")
    assert classes(engine, treeprune.grow(frame, "y"), texts) == "abcdef"


def test_a_table_that_was_made_with_unquoted_names(engine):
    tree = treeprune.grow(table(Age=[1, 2, 2], **{"Home Town": "ppq"}, y="abc"), "y")
    rows = table(age=[1, 2, 2], **{"Home Town": "ppq"})
    assert answers(engine, tree, rows, unquoted=True) == {"prediction": list("abc")}
