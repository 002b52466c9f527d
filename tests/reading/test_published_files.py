"""Files as UCI, R and Weka publish them, and later files that are read as training's was."""

import io
from pathlib import Path

import pandas as pd
import pytest

from treeprune.reading import delimited, table

FRUIT = "red round sweet\ngreen long sour\nred long sweet\ngreen round sour\nred round sweet\n"
ADULTS = "".join(f"{age}, Private, {'>' if age > 40 else '<='}50K\n" for age in range(31, 51))


def kinds(cli, text, flags):
    Path("data").write_text(text, "utf-8")
    result = cli("columns data", flags)
    lines = [line.split() for line in result.stdout.splitlines()]
    found = {line[0]: line[1] for line in lines if line[1:2] in (["number"], ["category"])}
    return int(lines[0][0].replace(",", "")), found


def predictions(cli, text, flags=""):
    Path("new").write_bytes(text if isinstance(text, bytes) else text.encode())
    output = cli("predict tree.json --data new", flags).stdout
    return pd.read_csv(io.StringIO(output), dtype=str)["prediction"].tolist()


def grow(cli, text, flags="-t y"):
    Path("data").write_bytes(text if isinstance(text, bytes) else text.encode())
    cli("grow data -o tree.json", flags)


@pytest.mark.parametrize(
    ("text", "flags", "rows", "columns"),
    [
        ("0.1\t1.5\n0.2\t1.5\n0.3\t7.5\n", "-t 2", 3, {"1": "number"}),
        ("2,1\n3,1\n4,2\n", "-t 2", 3, {"1": "number"}),
        (FRUIT, "-t 3", 5, {"1": "category", "2": "category"}),
        (FRUIT, "-t c --names a,b,c", 5, {"a": "category", "b": "category"}),
        ("a,?,,,x\n" + "b,1,2,3,x\n" * 3, "-t 5 --features 2", 4, {"2": "number"}),
        ("ant,p\nbee,q\ncat,q\n", "-t 2 --no-header", 3, {"1": "category"}),
        ("x,y\n1,p\n2,q\n", "-t b --names a,b", 2, {"a": "number"}),
        ("x,y\n1,p\n2,q\n", "-t y --names a,y", 2, {"a": "number"}),
        ("land,2019,2020\nA,1.5,2.5\nB,2,3\n", "-t 2020 --drop land", 2, {"2019": "number"}),
        ("text,spam\nhi,ham\nbuy,spam\n", "-t spam", 2, {"text": "category"}),
        ('"a" "y"\n"1" 5 "p"\n"4" 6 "q"\n', "-t y", 2, {"a": "number"}),
        ('18.0   8\t"ford a"\n15.5   6\t"fiat"\n', "-t 1", 2, {"2": "number", "3": "category"}),
        ("1.5\t2\tp\n2.5\t\t3\tq\n3\t4\tq\n", "-t 3", 3, {"1": "number", "2": "number"}),
        ("city\ty\nNew York\tp\nSan Jose\tq\n", "-t y", 2, {"city": "category"}),
        ("# my data\n1 5\n2 6\n# part two\n3 7\n", "-t 2", 3, {"1": "number"}),
        ("# len y\n1 5\n2 6\n", "-t y", 2, {"len": "number"}),
        ("# y,x\np,1\nq,2\n", "-t y", 2, {"x": "number"}),
        ("hue,y\nred,p\n#ff0000,p\nblue,q\n", "-t y", 3, {"hue": "category"}),
        ("x,y\n" + "1,p\n" * 1500 + "# end, of, part\n2,q\n", "-t y", 1501, {"x": "number"}),
        ("@relation r\n@attribute x {1,2}\n@attribute y real\n@data\n1,5\n2,6\n", "-t y", 2,
         {"x": "category"}),
    ],
)  # fmt: skip
def test_layouts(cli, text, flags, rows, columns):
    assert kinds(cli, text, flags) == (rows, columns)


def test_a_hash_within_a_value_is_no_comment(cli):
    grow(cli, 'note,y\n"a\n#1",p\nb,q\nb,q\n')
    assert "a\\n#1" in Path("tree.json").read_text("utf-8")


def test_names_must_cover_the_columns(cli):
    Path("data").write_text(FRUIT)
    assert "has 3 columns, but --names has 2" in cli.refusal("grow data -t b --names a,b")


@pytest.mark.parametrize("flags", ["-t 3", "-t pay --names age,work,pay", "-t 3 --no-header"])
def test_later_files_are_read_as_training_was(cli, flags):
    grow(cli, ADULTS, flags)
    Path("test").write_text("|1x3 Cross validator\n25, Private, <=50K.\n60, Private, >50K.\n\n")
    cli("evaluate tree.json --data test --min-accuracy 1")
    assert predictions(cli, "60, Private\n25, Private\n") == [">50K", "<=50K"]
    assert predictions(cli, "60, State, ?\n") == [">50K"]
    cli("prune tree.json")  # which reads the training file again


def test_a_later_file_may_have_the_names_that_training_was_given(cli):
    grow(cli, ADULTS, "-t pay --names age,work,pay")
    assert predictions(cli, "work,age\nPrivate,60\n") == [">50K"]


def test_a_later_column_of_values_with_spaces_stays_whole(cli):
    grow(cli, "home town,y\nNew York,p\nSan Jose,q\n")
    assert predictions(cli, "home town\nSan Jose\nNew York\n") == ["q", "p"]


def test_a_later_file_has_the_encoding_that_training_was_given(cli):
    grow(cli, "цвет,y\nсиний,p\nбелый,q\n".encode("cp1251"), "-t y --encoding cp1251")
    for encoding in ("cp1251", "utf-8"):
        assert predictions(cli, "цвет\nбелый\n".encode(encoding)) == ["q"]


def test_a_guessed_encoding_is_shown_even_when_quiet(cli):
    Path("data").write_bytes("town,y\nOslo,p\nТула,q\n".encode("cp1251"))
    assert "If that is garbled, give --encoding" in cli("grow data -t y -q").stderr


def test_a_category_that_training_saw_is_no_total(cli):
    grow(cli, "rating,price,y\n" + "Good,10,a\nAverage,12,b\n" * 3)
    assert predictions(cli, "rating,price\nGood,10\nAverage,12\n") == ["a", "b"]
    assert predictions(cli, "rating,price\nGood,10\nTotal,10\n") == ["a"]


@pytest.mark.parametrize("chunk_cells", [1, 10**6])
def test_where_chunks_end_changes_nothing(cli, monkeypatch, chunk_cells):
    monkeypatch.setattr(table, "_CHUNK_CELLS", chunk_cells)
    grow(cli, "day,n,y\n13/01/2024,1,early\n13/05/2024,1,late\n")
    month_first = "day,n\n" + "01/12/2024,1\n" * 250 + "06/30/2024,1\n"
    assert predictions(cli, month_first) == ["early"] * 250 + ["late"]
    Path("new").write_text("day,n\n30/06/2024,1\n" + month_first[6:])
    assert "--date-order" in cli("predict tree.json --data new", status=2).stderr
    grow(cli, "a,b,y\n1,1,p\n9,1,q\n")
    assert predictions(cli, "a,b\n" + "1,2\n" * 300 + "300,600\n") == ["p"] * 300


@pytest.mark.skipif(not delimited._IS_RECENT, reason="This pandas reads in one thread.")
def test_jobs_limit_the_reader(cli, monkeypatch):
    seen, read_csv = [], pd.read_csv

    def spy(**options):
        seen.append(pd.get_option("mode.max_threads"))
        return read_csv(**options)

    monkeypatch.setattr(pd, "read_csv", spy)
    grow(cli, "x,y\n1,p\n", "-t y --jobs 1")
    assert seen == [1]
