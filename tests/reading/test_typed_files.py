"""Parquet files, workbooks and frames give what a CSV file of the same rows would."""

import datetime as dt
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from builders import TITANIC

import treeprune
from treeprune.errors import InputError
from treeprune.reading import table
from treeprune.reading.cells import float_values
from treeprune.reading.table import read_table
from treeprune.settings.options import ReadingOptions

pytestmark = pytest.mark.usefixtures("cli")


def frame_of(name):
    return read_table(Path(name), ReadingOptions()).frame


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


@pytest.mark.parametrize("index", [pd.Index([7, 3, 9]), pd.RangeIndex(5, 8)])
def test_a_named_index_is_a_column(cli, monkeypatch, index):
    pd.DataFrame({"y": list("pqq")}, index.rename("shop")).to_parquet("data")
    cli("grow data -t y -o tree.json")
    monkeypatch.setattr(table, "_CHUNK_CELLS", 2)
    lines = cli("predict tree.json --data data --keep shop").stdout.splitlines()
    assert [int(line.split(",")[0]) for line in lines[1:]] == index.tolist()


def test_long_keys_stay_exact_beside_gaps(cli):
    pq.write_table(pa.table({"key": [2**60 + 1, None], "y": ["p", "q"]}), "data")
    cli("grow data -t y --drop key -o tree.json")
    assert f"\n{2**60 + 1}," in cli("predict tree.json --data data --keep key").stdout


def test_spark_timestamps_reach_the_year_9999(cli):
    rows = pa.table({"end": [dt.datetime(9999, 12, 31)], "y": ["p"]})
    pq.write_table(rows, "data", use_deprecated_int96_timestamps=True)
    assert "9999-12-31" in cli("columns data -t y").stdout


def test_a_folder_of_parquet_files(cli):
    rows = pd.DataFrame({"year": [2023, 2023, 2024], "x": [1, 2, 3], "y": list("ppq")})
    rows.to_parquet("data", partition_cols=["year"])
    Path("data/_SUCCESS").touch()
    assert frame_of("data")[list(rows)].to_numpy().tolist() == rows.to_numpy().tolist()
    Path("empty").mkdir()
    assert "folder with no Parquet files" in cli.refusal("grow empty -t y")


def test_float32_changes_no_prediction(cli):
    cli("grow", TITANIC, "-t Survived --algorithm c45 -o tree.json")
    pd.read_csv(TITANIC).astype({"Age": "float32", "Fare": "float32"}).to_parquet("data")
    from_text = cli("predict tree.json --data", TITANIC).stdout
    assert cli("predict tree.json --data data").stdout.splitlines() == from_text.splitlines()


def test_float32_becomes_the_decimal_that_it_shows():
    random = np.random.default_rng(0)
    values = (random.normal(size=2000) * 10.0 ** random.integers(-6, 7, 2000)).astype(np.float32)
    values[:4] = 0, np.inf, 7.925, 0.1
    assert float_values(pd.Series(values)).tolist() == [float(str(value)) for value in values]


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([[1], [2, 3]], dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
        pd.Series(["\udce9", "b"], dtype=object),
    ],
)
def test_odd_cells_are_categories(column):
    frame = pd.DataFrame({"x": column, "y": ["p", "q"]})
    treeprune.grow(frame, target="y").save("tree.json")
    assert list(treeprune.load("tree.json").predict(frame)) == ["p", "q"]


def test_cells_are_read_as_excel_shows_them():
    book, sheet = workbook(
        ["Sales"], ["area", "share", "zip", "at"], ["south", 1.5, 1744, dt.time(9)], [None, 0.07]
    )
    sheet.merge_cells("A1:D1")
    sheet.merge_cells("A3:A4")
    sheet["B3"].number_format = sheet["B4"].number_format = "0%"
    sheet["C3"].number_format = "00000"
    book.save("data.xlsx")
    assert frame_of("data.xlsx").fillna("").to_numpy().tolist() == [
        ["south", "150%", "01744", "09:00:00"],
        ["south", "7%", "", ""],
    ]


def test_a_far_cell_does_not_fill_the_sheet():
    book, sheet = workbook(["x", "y"], [1, "p"], [2, "q"])
    sheet["XFD20000"] = "note"
    book.save("data.xlsx")
    assert frame_of("data.xlsx").shape == (3, 3)


def test_a_formula_without_a_value_is_refused():
    workbook(["x", "y"], [1, "=A2*2"])[0].save("data.xlsx")
    with pytest.raises(InputError, match="cell B2: the formula has no saved value"):
        frame_of("data.xlsx")


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        (b'<c r="B2"', b'<c r="B2" t="str"', None),
        (b"schemas.openxmlformats.org/officeDocument/2006/r", b"purl.oclc.org/ooxml/r", "Strict"),
    ],
)
def test_what_only_excel_writes(old, new, fault):
    workbook(["x", "y"], [1, '=""'], [2, "q"])[0].save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("data.xlsx", "w") as changed:
        for name in plain.namelist():
            changed.writestr(name, plain.read(name).replace(old, new))
    if fault:
        with pytest.raises(InputError, match=fault):
            frame_of("data.xlsx")
    else:
        assert frame_of("data.xlsx")["y"].isna().tolist() == [True, False]
