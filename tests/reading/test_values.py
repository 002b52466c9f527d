"""Cells as numbers, dates and categories, in training and in later files."""

import csv
import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from treeprune.data.inference import infer_dataset
from treeprune.data.new_tables import encode
from treeprune.data.schema import Column
from treeprune.errors import InputError
from treeprune.reading.levels import UNSEEN
from treeprune.reading.table import read_table
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.config import make_settings

GAP = np.nan
LARGEST = np.finfo(float).max
# The seconds from 1970 to 2024-02-01.
FEBRUARY = 1_706_745_600
DAY = 86_400


class Files:
    """Writes a column x beside a target, and reads it back."""

    def __init__(self, folder):
        self.path = folder / "data.csv"

    def source(self, cells, separator=",", **others):
        if isinstance(cells, pd.Series):
            return pd.DataFrame({"x": cells, "y": "a"})
        columns = {"x": cells, "y": ["a"] * len(cells), **others}
        with self.path.open("w", encoding="utf-8-sig", newline="") as file:
            rows = [list(columns), *zip(*columns.values(), strict=True)]
            csv.writer(file, delimiter=separator).writerows(rows)
        return self.path

    def learn(self, cells, separator=",", others=None, **options):
        settings = make_settings(target="y", **options)
        source = self.source(cells, separator, **others or {})
        return infer_dataset(
            read_table(source, settings.reading),
            settings.column_options,
            settings.reading,
            ALGORITHMS[settings.growth.algorithm],
        )

    def later(self, trained, cells, separator=",", **options):
        settings = make_settings(**options)
        table = read_table(
            self.source(cells, separator), settings.reading, trained.schema.expected()
        )
        return encode(table, trained.schema, settings.reading, [0]).values[0]


@pytest.fixture
def files(tmp_path):
    return Files(tmp_path)


def assert_same(values, expected):
    np.testing.assert_array_equal(values, expected)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "1.0", " 2 ", "1e3", "+.5"], [1, 1, 2, 1000, 0.5]),
        (["1,5", "2", "1,234"], [1.5, 2, 1.234]),
        (["1,234.5", "1,234", "1,234,567"], [1234.5, 1234, 1234567]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["12,34,567", "1"], [1234567, 1]),
        (["0.697", "1.234"], [0.697, 1.234]),
        (["7%", "12.5 %", "-0.7%"], [0.07, 0.125, -0.007]),
        (["$1,200.50", "-$3", "$-4", "($5.25)"], [1200.5, -3, -4, -5.25]),
        (["12,50 €", "EUR 3", "7-"], [12.5, 3, -7]),
        (["１２．５", "−3"], [12.5, -3]),
        (["007.5", "08", "12"], [7.5, 8, 12]),
        (["1", "NA", "n/a", "?", "#DIV/0!", ""], [1, *[GAP] * 5]),
        (["1", "inf", "-Infinity", "1e999", "∞"], [1, LARGEST, -LARGEST, LARGEST, LARGEST]),
        (["1.0000000000000002", "1.0000000000000004", "?"], [1 + 2**-52, 1 + 2**-51, GAP]),
        (["20240103", "20240104"], [20240103, 20240104]),
    ],
)
def test_numbers(files, cells, expected, separator):
    assert_same(files.learn(cells, separator).values, [expected])


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8))
@examples(max_examples=50, derandomize=True, deadline=None, database=None)
def test_floats_are_exact_under_either_mark(tmp_path_factory, numbers):
    files = Files(tmp_path_factory.getbasetemp())
    assert_same(files.learn([repr(n) for n in numbers]).values, [numbers])
    commas = [repr(n).replace(".", ",") for n in numbers]
    assert_same(files.learn(commas, ";", decimal="comma").values, [numbers])


def test_gap_words_are_counted(files, caplog):
    files.learn(["1", "NA", "?", "?"])
    assert "read as gaps: 3 in x (?, NA" in caplog.text


@pytest.mark.parametrize(
    ("cell", "separator", "point", "comma"),
    [("1,234", ",", 1234, 1.234), ("1,234", ";", 1234, 1.234), ("1.234", ";", 1.234, 1234)],
)
def test_an_open_decimal_mark_is_asked_about(files, cell, separator, point, comma):
    with pytest.raises(InputError, match=rf"line 2: '{cell}' in column 'x'.*decimal="):
        files.learn([cell], separator)
    assert files.learn([cell], separator, decimal="point").values[0, 0] == point
    trained = files.learn([cell], separator, decimal="comma")
    assert trained.values[0, 0] == comma
    assert files.later(trained, [cell], separator)[0] == comma


def test_other_cells_settle_the_decimal_mark(files):
    assert files.learn(["1.234"], ";", {"z": ["2,5"]}).values[0, 0] == 1234
    assert files.learn(["1,234"], ",", {"z": ["2.5"]}).values[0, 0] == 1234
    assert files.learn(["1.234"], ",").values[0, 0] == 1.234
    assert files.learn(["$1,234"], ",").values[0, 0] == 1234
    assert files.learn(["1,200", "950"], ",").values[0, 0] == 1200
    assert files.learn(["1.200", "950"], ";").values[0, 0] == 1200


def test_text_far_down_a_numeric_column(files):
    assert_same(files.learn(["1.5"] * 3000 + ["1,000", "n/a"]).values[0, -3:], [1.5, 1000, GAP])


def test_a_stray_word_is_reported_with_its_line(files):
    cells = [*map(str, range(30)), "about 5"]
    with pytest.raises(InputError, match=r"line 32: 'about 5' in column 'x'.*numeric='x'"):
        files.learn(cells)
    lenient = files.learn(cells, numeric="x")
    assert_same(lenient.values[0], [*range(30), GAP])
    assert_same(files.later(lenient, cells), [*range(30), GAP])
    with pytest.raises(InputError, match="line 3: 'ten'"):
        files.later(files.learn(["1", "2"]), ["1", "ten"])


def test_shares_and_percentages_stand_for_each_other(files):
    assert_same(files.later(files.learn(["5%", "12%"]), ["0.05"]), [0.05])
    assert_same(files.later(files.learn(["0.05", "0.12"]), ["5%"]), [0.05])
    assert_same(files.learn(["5%", "0.12"]).values, [[0.05, 0.12]])


@pytest.mark.parametrize(
    ("first", "later", "as_written"), [(["5%", "12%"], "12", 12), (["5", "12"], "12%", 0.12)]
)
def test_a_later_file_on_another_percent_scale_is_asked_about(files, first, later, as_written):
    trained = files.learn(first)
    with pytest.raises(InputError, match=r"percent sign.*numeric='x'"):
        files.later(trained, [later])
    assert_same(files.later(trained, [later], numeric="x"), [as_written])


@pytest.mark.parametrize(("cells", "first"), [(["$5", "€7"], 5), (["5%", "7"], 0.05)])
def test_mixed_units_are_asked_about(files, cells, first):
    with pytest.raises(InputError, match=r"line 3: .* is not in [$%], as others are.*numeric='x'"):
        files.learn(cells)
    assert_same(files.learn(cells, numeric="x").values, [[first, 7]])


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2024-02-13"],
        ["2024/2/1", "2024/02/13"],
        ["2024年2月1日", "２０２４年２月１３日"],
        ["01/02/2024", "13/02/2024"],
        ["2/1/24", "2/13/24"],
        ["01.02.2024", "13.2.2024"],
        ["1 Feb 2024", "13-FEB-24"],
        ["February 1st, 2024", "Tue, Feb 13, 2024"],
        ["2024-02-01T02:00:00+02:00", "2024-02-13 00:00:00 UTC"],
        ["2/1/2024 12:00 AM", "2/13/2024 0:00"],
        pd.Series(pd.to_datetime(["2024-02-01", "2024-02-13"])),
        pd.Series(pd.to_datetime(["2024-02-01 09:00+09:00", "2024-02-13 09:00+09:00"])),
        pd.Series([dt.date(2024, 2, 1), dt.date(2024, 2, 13)]),
    ],
)
def test_dates(files, cells):
    dataset = files.learn(cells)
    assert dataset.schema.columns[0].kind == "date"
    assert_same(dataset.values, [[FEBRUARY, FEBRUARY + 12 * DAY]])


def test_an_open_date_order_is_asked_about(files):
    with pytest.raises(InputError, match=r"line 2: '01/02/2024'.*date_order="):
        files.learn(["01/02/2024"])
    trained = files.learn(["01/02/2024"], date_order="dmy")
    assert trained.values[0, 0] == FEBRUARY
    assert_same(files.later(trained, ["02/02/2024", "03/02/2024"]) - FEBRUARY, [DAY, 2 * DAY])
    assert files.later(trained, ["02/01/2024", "02/13/2024"])[0] == FEBRUARY
    assert files.learn(["02/01/2024"], others={"z": ["12/25/2024"]}).values[0, 0] == FEBRUARY


def test_values_are_shown_as_written():
    date = Column("x", "date")
    assert date.text_of(FEBRUARY) == "2024-02-01"
    assert date.text_of(FEBRUARY + 1.5 * DAY) == "2024-02-02 12:00:00"
    assert Column("x", "number").text_of(3.0) == "3"


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NA", "EU", ""], ("EU", "NA")),
        (["None", "Full", "Full"], ("Full", "None")),
        (["01", "1", "A"], ("01", "1", "A")),
        (["01", "1", "2"], ("01", "1", "2")),
        (["01744", "91703", "06111"], ("01744", "06111", "91703")),
        (["1", "2"] * 800 + ["01"], ("01", "1", "2")),
        (["<=9K", "<=9K", "<=9K."], ("<=9K",)),
        (["12A", "14B", "3C"], ("12A", "14B", "3C")),
        (["2H", "3S", "4D"], ("2H", "3S", "4D")),
        (["1 Main St", "2 Main St"], ("1 Main St", "2 Main St")),
        (["1", "1.0", "2", "3+", "3+"], ("1", "2", "3+")),
        (["TRUE", "true", "true", "false"], ("false", "true")),
        (["red ", "red", "Red", "dark\xa0red", "dark  red"], ("dark\xa0red", "red")),
        (["é", "e\u0301", "Ａ", "A"], ("A", "é")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["1.2.10", "1.10.2"], ("1.10.2", "1.2.10")),
        (["O'Neil, Jr", "dir\\", '3"', "=1+1"], ('3"', "=1+1", "O'Neil, Jr", "dir\\")),
    ],
)
def test_levels(files, cells, levels):
    dataset = files.learn(cells)
    assert dataset.schema.columns[0].levels == levels
    assert UNSEEN not in dataset.values
    assert_same(files.later(dataset, cells), dataset.values[0])


def test_categorical_keeps_spellings_and_sorts_numbers(files):
    assert files.learn(["10", "9", "1.10", "1.1"], categorical="x").schema.columns[0].levels == (
        "1.1", "1.10", "9", "10",
    )  # fmt: skip
    assert_same(files.learn(["red", "Red"], categorical="x").values, [[1, 0]])


def test_a_category_is_the_same_however_a_later_file_is_typed(files):
    trained = files.learn(["01", "02", "1", "2.5", "true"])
    assert_same(files.later(trained, ["1", "01", "2"]), [2, 0, UNSEEN])
    assert_same(files.later(trained, ["1.0", "2.50", "TRUE"]), [2, 3, 4])
    assert_same(files.later(trained, pd.Series([1, 2, 2.5, None])), [2, 1, 3, GAP])
    assert_same(files.later(trained, pd.Series([True, 1], dtype=object)), [4, 2])


def test_one_and_zero_stand_for_true_and_false(files):
    assert_same(files.later(files.learn(["False", "True"]), ["1", "0", "2"]), [1, 0, UNSEEN])
    assert_same(files.later(files.learn(["0", "1"], categorical="x"), ["TRUE", "false"]), [1, 0])


def test_unseen_categories(files, caplog):
    trained = files.learn(["red", "red", "blue"])
    assert_same(files.later(trained, ["green", "RED", "green"]), [UNSEEN, 1, UNSEEN])
    assert "unseen categories: 2 in x (green)" in caplog.text
    with pytest.raises(InputError, match="line 3: training never saw 'green'"):
        files.later(trained, ["red", "green"], strict=True)


@pytest.mark.parametrize("cells", [["1", "2"], ["a", "b"], ["2024-01-01", "2024-01-02"]])
def test_a_column_that_is_empty_later_keeps_its_kind(files, cells):
    trained = files.learn(cells)
    assert_same(files.later(trained, ["", ""]), [GAP, GAP])
    assert_same(files.later(trained, pd.Series([GAP, GAP])), [GAP, GAP])


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([1, None, 3], dtype="Int64"), [1, GAP, 3]),
        (pd.Series([0.5, np.inf, None], dtype="Float32"), [0.5, LARGEST, GAP]),
        (pd.Series([1, None, 3], dtype="int64[pyarrow]"), [1, GAP, 3]),
        (pd.Series([True, False, None], dtype="boolean"), [1, 0, GAP]),
        (pd.Series([True, False]), [1, 0]),
        (pd.Series(["b", None, "a"], dtype=pd.CategoricalDtype(["b", "c", "a"])), [1, GAP, 0]),
        (pd.Series([30, 10, 20], dtype="category"), [2, 0, 1]),
        (pd.Series([1, "2.5", Decimal("3.5"), None]), [1, 2.5, 3.5, GAP]),
        (pd.Series([[1], [2], [1]]), [0, 1, 0]),
        (pd.Series(pd.to_timedelta([1, None], unit="min")), [60, GAP]),
        (pd.Series(pd.to_datetime(["2024-02-01", None])), [FEBRUARY, GAP]),
    ],
)
def test_frame_types(files, series, expected):
    dataset = files.learn(series)
    assert_same(dataset.values, [expected])
    assert_same(files.later(dataset, series), expected)


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["09:00", "5:30 pm", "NA"], "time", [32_400, 63_000, GAP]),
        (pd.Series([dt.time(9), dt.time(17, 30)]), "time", [32_400, 63_000]),
        (["59:30", "1:02:10"], "duration", [3570, 3730]),
        (["26:00:00", "0:00:05"], "duration", [93_600, 5]),
        (["1h 30m", "45m", "2h"], "duration", [5400, 2700, 7200]),
        (["75.5 kg", "80kg", "3 KG", "4"], "number", [75.5, 80, 3, 4]),
        (["1 year", "2 years", "3 years"], "number", [1, 2, 3]),
        (["-3,5 °C", "20 °C"], "number", [-3.5, 20]),
        (["50 sq ft", "61 sq ft"], "number", [50, 61]),
        (["50 km/h", "61 km/h"], "number", [50, 61]),
        (["50 m²", "61 m²"], "number", [50, 61]),
    ],
)
def test_times_durations_and_units(files, cells, kind, expected):
    dataset = files.learn(cells)
    assert dataset.schema.columns[0].kind == kind
    assert_same(dataset.values, [expected])
    assert_same(files.later(dataset, cells), expected)


@pytest.mark.parametrize(
    ("first", "unit", "other"), [(["$5", "$7"], "$", "¥900"), (["5 kg", "7 kg"], "kg", "9 lb")]
)
def test_a_later_file_in_another_unit_is_refused(files, first, unit, other):
    trained = files.learn(first)
    assert trained.schema.columns[0].unit == unit
    assert_same(files.later(trained, ["9", first[0]]), [9, 5])
    with pytest.raises(InputError, match=f"line 2: '{other}' in column 'x' is not in [{unit}]"):
        files.later(trained, [other])


def test_a_plain_number_among_thousands_is_asked_about(files):
    with pytest.raises(InputError, match="'950' in column 'x' is not in K"):
        files.learn(["1.2K", "3K", "950"])


@given(st.lists(st.integers(-(10**17), 10**17), min_size=1, max_size=8), st.integers(1, 2))
def test_amounts_are_exact(tmp_path_factory, wholes, places):
    amounts = [Decimal(whole).scaleb(-places) for whole in wholes]
    dataset = Files(tmp_path_factory.getbasetemp()).learn([f"${amount:,}" for amount in amounts])
    assert_same(dataset.values, [[float(amount) for amount in amounts]])


@pytest.mark.parametrize(
    "years",
    [range(1940, 2000), range(1935, 2006), range(1950, 1966), (1970, 2024), range(2000, 2031)],
)
def test_two_digit_years_form_one_run(files, years):
    cells = [f"15/03/{year % 100:02}" for year in years]
    dataset = files.learn(cells)
    expected = [dt.datetime(year, 3, 15, tzinfo=dt.UTC).timestamp() for year in years]
    assert_same(dataset.values, [expected])
    assert_same(files.later(dataset, cells[:1]), expected[:1])


@pytest.mark.parametrize(
    "bands",
    [
        ("Under 18", "18-24", "25 to 34", "100+", "Unknown"),
        ("< $5,000", "$5,000 - $9,999", "$10,000 or more"),
        ("(-inf, -2.5]", "(-2.5, 5]", "(5, 10]", "(10, inf]"),
        ("(-inf-0.9]", "(0.9-1.7]", "(1.7-inf)"),
        ("< 1 year", "1 year", "2 years", "10+ years"),
        ("5-10k", "10k-20k", "100k+"),
    ],
)
def test_bands_keep_their_order(files, bands):
    column = files.learn(sorted(bands)).schema.columns[0]
    assert (column.levels, column.ordered) == (bands, True)


@pytest.mark.parametrize("cells", [["1-0", "2-1", "0-3"], ["1-5", "2-8", "3-4"], ["A1", "B2"]])
def test_scores_and_codes_are_no_bands(files, cells):
    assert not files.learn(cells).schema.columns[0].ordered
