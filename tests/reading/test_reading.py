"""A file as people save it reads like the clean one, or is refused with its cause."""

import bz2
import contextlib
import csv
import gzip
import io
import logging
import lzma
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from builders import SAMPLES
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from treeprune.data.inference import infer_dataset
from treeprune.data.new_tables import encode_features
from treeprune.errors import InputError
from treeprune.reading import encoding, layout, table
from treeprune.reading.expected import Expected
from treeprune.reading.table import read_chunks, read_table
from treeprune.settings.algorithms import ALGORITHMS
from treeprune.settings.config import make_settings

HEADER = "age,city,fare,sold\n"
BODY = """\
22,León,7.25,no
38,New York,71.5,yes
,León,8.05,yes
35,Köln,53.1,yes
54,Köln,1051.75,no
2,León,21,no
27,New York,11.5,yes
"""
CLEAN = HEADER + BODY
VALUES = [
    [22, 38, np.nan, 35, 54, 2, 27],
    [1, 2, 1, 0, 0, 1, 2],
    [7.25, 71.5, 8.05, 53.1, 1051.75, 21, 11.5],
]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def learn(source, target="sold", **options):
    settings = make_settings(target=target, **options)
    return infer_dataset(
        read_table(source, settings.reading, Expected(target=target)),
        settings.column_options,
        settings.reading,
        ALGORITHMS[settings.growth.algorithm],
    )


def predicted_from(path, schema, **options):
    settings = make_settings(**options)
    needed = range(len(schema.columns))
    chunks = read_chunks(path, settings.reading, schema.expected())
    return np.hstack(
        [encode_features(chunk, schema, make_settings().reading, needed) for chunk in chunks]
    )


def assert_clean(dataset):
    np.testing.assert_array_equal(dataset.values, VALUES)
    assert dataset.targets.tolist() == [0, 1, 1, 1, 0, 0, 1]
    assert dataset.schema.columns[1].levels == ("Köln", "León", "New York")


def each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


SAVED_FORMS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "german": CLEAN.replace(",", ";").replace(".", ",").replace("1051", "1.051"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "spaces": CLEAN.replace(",", " , "),
    "all quoted": each_line(lambda line: '"' + line.replace(",", '", "') + '"'),
    "title": "Sales, by city\n\n" + CLEAN,
    "padded title": "Sales,,,\n,,,\n" + CLEAN,
    "export details": "Exported,today,noon\nBy,me\n\n" + CLEAN,
    "empty rows": "\n" + CLEAN.replace("no\n", "no\n\n,,,\n  \n"),
    "trailing separator": each_line(lambda line: line + ","),
    "trailing separator below the header": HEADER + BODY.replace("\n", ",\n"),
    "margin": "Sales\n" + each_line(lambda line: "," + line),
    "index": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "column order": each_line(lambda line: ",".join(reversed(line.split(",")))),
    "header case": "AGE, City ,Fare,Sold\n" + BODY,
    "units": HEADER + "years,,EUR,\n" + BODY,
    "dashes for units": HEADER + "-,,-,\n" + BODY,
    "second header": HEADER + "Alter,Stadt,Preis,verkauft\n" + BODY,
    "totals": CLEAN + "Total,,1224.15,4\n",
    "unlabelled totals": CLEAN + "178,,1224.15,\n",
    "header again": CLEAN.replace("54,", HEADER + "54,"),
    "footnote": CLEAN + "\n(7 rows)\n",
    "single quotes": each_line(lambda line: "'" + line.replace(",", "','") + "'"),
    "runs of spaces": each_line(lambda line: ' "' + line.replace(",", '" \t "') + '" '),
    "row names": HEADER + "".join(f'"r{n}",{row}\n' for n, row in enumerate(BODY.splitlines())),
    "comments": "# a, b, c, d\n" + CLEAN.replace("no\n", 'no\n# 3" of rain, a, b, c, d\n#,,,\n'),
    "commented header": "# by numpy\n# " + CLEAN,
    "arff": "% Sales\n@RELATION s\n@attribute age real\n@attribute 'city' string\n"
    + "@attribute fare numeric\n@attribute sold {no, yes}\n\n@data\n% May\n"
    + BODY.replace("New York", "'New York'")
    .replace("\n,", "\n?,")
    .replace("2,León,21,no", "'2' \"León\" 21 no % odd"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode("utf-16")),
    "zip": zipped(sales=CLEAN),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_alike_in_training_and_prediction(saved, form):
    path = saved(SAVED_FORMS[form])
    assert_clean(learn(path))
    schema = learn(saved(CLEAN, "clean.csv")).schema
    np.testing.assert_array_equal(predicted_from(path, schema), VALUES)


@pytest.mark.parametrize(
    ("form", "notice"),
    [
        ("windows-1252", "read as cp1252, which gives 'León'"),
        ("title", "line 3 for the header"),
        ("units", "line 2 looks like units"),
        ("totals", "line 9 looks like totals"),
        ("header again", "line 6 looks like the header again"),
        ("footnote", "notes from line 10"),
    ],
)
def test_guesses_are_stated(saved, caplog, form, notice):
    caplog.set_level(logging.INFO)
    learn(saved(SAVED_FORMS[form]))
    assert notice in caplog.text


REFUSED = {
    "empty": ("", "is empty"),
    "header only": (HEADER, "no rows"),
    "short row": (CLEAN.replace("35,Köln,", "35,"), "line 5: 3 fields"),
    "long row": (CLEAN.replace("53.1", "53,1"), "line 5: 5 fields"),
    "late long row": (CLEAN + BODY * 200 + "1,a,2,no,3\n", "line 1409: 5 fields"),
    "late short row": (CLEAN + BODY * 200 + "1,a\n" + BODY, "line 1409: 2 fields"),
    "word between rows": (CLEAN + "oops\n" + BODY, "line 9: 1 field"),
    "repeated name": (CLEAN.replace("fare", "age"), "more than one column named 'age'"),
    "no header": (BODY, "no column 'sold'.*have no names"),
    "misspelt target": (CLEAN.replace("sold", "solde"), "Did you mean 'solde'"),
    "open quote": (CLEAN + '1,"a,2,no\n' + BODY, "unclosed quote"),
    "paired quotes": (CLEAN.replace(",Köln", ',"Köln'), "line 5: a stray quote"),
    "inch mark": (HEADER + '1,"3"",2,no\n2,4,3,no\n3,"5",4,no\n', "line 2: a stray quote"),
    "ditto marks": (CLEAN + BODY * 200 + '1,",2,no\n' * 2, "line 1409: a stray quote"),
    "comma in every row": ("x,sold\n7,5,no\n8,25,yes\n", "line 2: 3 fields"),
    "sparse arff": ("@relation s\n@attribute sold real\n@data\n{0 1}\n", "sparse ARFF"),
    "blank lines": ("a," * 999 + "sold" + "\n" * 30_000, "so many blank lines"),
    "one long line": (gzip.compress(b"a" * 22_000_000, 1), "line over the limit"),
    "binary": (b"\0\1\2\3" * 9, "is not text"),
    "cut gzip": (gzip.compress(CLEAN.encode())[:40], "Cannot read"),
    "two files": (zipped(a=CLEAN, b=CLEAN), "must hold one file"),
    "old workbook": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Save it as .xlsx"),
    "cut parquet": (b"PAR1\x15\x04\x15", "damaged Parquet"),
    "damaged workbook": (zipped(**{"xl/workbook.xml": "<"}), "damaged workbook"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_faults_are_named(saved, fault):
    content, message = REFUSED[fault]
    with pytest.raises(InputError, match=message):
        learn(saved(content))


def test_a_missing_header_is_noticed_though_the_target_is_found(saved):
    with pytest.raises(InputError, match=r"have no names.*header_line=1"):
        learn(saved(BODY), "no")
    assert len(learn(saved(BODY), "no", header_line=1)) == 6
    assert len(learn(saved("0,1\n5,0\n6,1\n"), "1")) == 2


def test_a_missing_file_gets_a_suggestion(saved):
    with pytest.raises(InputError, match=r"no file .*dta.csv. Did you mean 'data.csv'"):
        learn(saved(CLEAN).with_name("dta.csv"))


def test_flags_settle_the_layout(saved):
    path = saved(("a b c d\n" + CLEAN.replace(",", "~")).encode("mac_roman"))
    assert_clean(learn(path, header_line=2, separator="~", encoding="mac_roman"))
    with pytest.raises(InputError, match="encoding="):
        learn(path, encoding="utf-8")


def test_all_rows_keeps_what_looks_like_totals(saved):
    path = saved("brand,price,sold\n" + "Esso,1,no\nShell,2,no\n" * 3 + "Total,3,yes\n")
    assert len(learn(path)) == 6
    assert len(learn(path, all_rows=True)) == 7


def test_values_may_span_lines(saved):
    like_rows = 'address,sold\n"Main St, 5\nBonn",no\n'
    assert len(learn(saved(like_rows), all_rows=True)) == 1
    assert len(learn(saved(like_rows + '"Ring 2\nUlm",yes\n'))) == 2


def test_inch_marks_in_unquoted_text_join_nothing(saved):
    dataset = learn(saved('pipe,sold\n3",no\n4,no\n5",yes\n'))
    assert dataset.schema.columns[0].levels == ('3"', "4", '5"')


def test_a_real_row_of_the_brand_total_stays(saved):
    assert len(learn(saved("brand,price,sold\n" + "Esso,1,no\n" * 6 + "Total,3,no\n"))) == 7


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-8-sig"])
def test_watermelons(saved, encoding):
    text = (SAMPLES / "watermelon_3.csv").read_text("utf-8")
    assert learn(saved(text.encode(encoding)), "好瓜").schema.target.classes == ("否", "是")


def test_big5(saved):
    text = "顏色,根蒂,敲聲,好瓜\n青綠,蜷縮,濁響,是\n烏黑,蜷縮,沉悶,是\n淺白,硬挺,清脆,否\n"
    assert learn(saved(text.encode("big5")), "顏色").schema.target.classes == (
        "淺白",
        "烏黑",
        "青綠",
    )


def test_one_accent_in_titanic(saved):
    text = (SAMPLES / "titanic.csv").read_text("utf-8").replace("Behr", "Muñoz")
    names = read_table(saved(text.encode("cp1252")), make_settings().reading).frame["Name"]
    assert "Muñoz, Mr. Karl Howell" in set(names)


def test_utf8_that_is_also_valid_big5(saved):
    assert learn(saved("x,sold\n°,½\n²,§\n")).schema.target.classes == ("§", "½")


def test_first_accent_on_row_200_000(saved):
    path = saved("x,sold\n" + "1,plain\n" * 199_999 + "2,Muñoz\n")
    assert learn(path).schema.target.classes == ("Muñoz", "plain")


@pytest.mark.parametrize("block", range(301, 307))
def test_a_block_never_ends_inside_a_character(monkeypatch, block):
    monkeypatch.setattr(encoding, "_BLOCK_BYTES", block)
    assert len(learn(SAMPLES / "watermelon_3.csv", "好瓜")) == 17


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode("cp1252"))))
    settings = make_settings(target="sold")
    read = read_table(Path("-"), settings.reading)
    assert read.path is None
    assert_clean(infer_dataset(read, settings.column_options, settings.reading, ALGORITHMS["cart"]))


def test_parquet(tmp_path, monkeypatch):
    pd.read_csv(io.StringIO(CLEAN)).to_parquet(path := tmp_path / "data.parquet")
    assert_clean(dataset := learn(path))
    monkeypatch.setattr(table, "_CHUNK_CELLS", 8)
    np.testing.assert_array_equal(predicted_from(path, dataset.schema), VALUES)


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Sales")
    for row in [["Sales in May"], [], *csv.reader(io.StringIO(CLEAN))]:
        sheet.append([float(cell) if cell[:1].isdigit() else cell or None for cell in row])
    book.save(path := tmp_path / "data.xlsx")
    assert_clean(learn(path))
    assert_clean(learn(path, sheet="sales"))
    assert read_table(path, make_settings().reading).line(0) == 4
    with pytest.raises(InputError, match=r"no sheet 'Sale'. Did you mean 'Sales'"):
        learn(path, sheet="Sale")


def test_lines_count_titles_empty_rows_and_breaks_in_cells(saved):
    read = read_table(saved('Title\n\na,b\n"one\ntwo",1\n\nthree,2\n'), make_settings().reading)
    assert [read.line(0), read.line(1)] == [4, 7]


def test_find_prefers_the_exact_name():
    read = read_table(pd.DataFrame(columns=["x", "X", "Größe cm"]), make_settings().reading)
    assert read.find("X") == "X"
    assert read.find("gro\u0308ße_CM") == "Größe cm"
    with pytest.raises(InputError, match="could mean x, X"):
        read.find("ｘ")


def test_chunks_keep_text_and_report_one_total(saved, monkeypatch, caplog):
    schema = learn(saved(CLEAN)).schema
    monkeypatch.setattr(table, "_CHUNK_CELLS", 1)
    path = saved("age,city,fare\n" + "1,Oslo,1.50\n" * 250)
    expected = Expected(["FARE"])
    sizes = []
    for chunk in read_chunks(path, make_settings().reading, expected.joined(schema.expected())):
        assert set(chunk.frame["fare"]) == {"1.50"}
        assert encode_features(chunk, schema, make_settings().reading, [1, 2])[2, 0] == 1.5
        sizes.append(len(chunk))
    assert sizes == [100, 150]
    assert caplog.messages == [f"{path}: unseen categories: 250 in city (Oslo)."]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x\n", 0),
        ("x\n\n", 1),
        ("x\n1\n\n2\n\n\n", 3),
        ('x\n1\n""\n', 2),
        ("x,z\n\n", 0),
        ("x,z\n,\n", 1),
        ("x,z\n1,2\nNA,NA\n3,4\n", 3),
    ],
)
def test_rows_of_gaps_get_predictions(saved, text, rows):
    schema = learn(saved("x,sold\n1,a\n2,b\n")).schema
    assert predicted_from(saved(text), schema).shape == (1, rows)


def test_too_many_columns(saved, monkeypatch):
    monkeypatch.setattr(layout, "MAX_COLUMNS", 3)
    with pytest.raises(InputError, match="limit of 3 columns"):
        learn(saved(CLEAN))


PIECES = [*'ab1,,,;\t\n\n\r" .-%\0é', "sold", "NA", "2024-01-02", "1/2/2024", "Total", "1,234"]


@given(
    st.sampled_from(["", "x,sold\n", "x;z;sold\n"]), st.lists(st.sampled_from(PIECES), max_size=40)
)
@examples(max_examples=300, derandomize=True, deadline=None, database=None)
def test_any_text_is_read_or_refused(tmp_path_factory, header, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes((header + "".join(pieces)).encode())
    with contextlib.suppress(InputError):
        dataset = learn(path)
        assert not np.isinf(dataset.values).any()
        assert predicted_from(path, dataset.schema).shape[1] >= len(dataset)
