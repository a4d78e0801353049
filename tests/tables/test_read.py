import csv
import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from noticeable import InputError
from noticeable.tables import read as reader
from noticeable.tables.layouts.parts import SIDES
from noticeable.tables.read import read_batches, read_table
from noticeable.tables.write import write_batches, write_table

CLEAN = "reference,jnd\n007,1.5\nNA,-0.25\n"


def read(path, **options):
    table = read_table(path, ["reference", "jnd"], **options)
    table.require("reference", "jnd")
    return list(zip(table.text("reference"), table.numbers("jnd"), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "reference;jnd\n007;1,500\nNA;-0,25",
        ' Reference \t"JND"\tremark\n007 \t 1.5\t"two\nlines"\nNA\t−0.25\t\n',
        "Pilot study, second round\n\nreference,jnd\n\n007,1.5\n,\n  \nNA,-0.25\n\n",
        'jnd,reference,\n"1,5",007,\n"-0,25",NA,\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    (tmp_path / "table.csv").write_bytes(text.encode())
    assert read(tmp_path / "table.csv") == [("007", 1.5), ("NA", -0.25)]


@pytest.mark.parametrize("name", ["t.csv", "t.tsv", "t.jsonl", "t[1].parquet"])
def test_every_format_round_trips_compressed_or_not(tmp_path, name):
    write_table(pd.DataFrame({"reference": ["007", "NA"], "jnd": [1.5, -0.25]}), tmp_path / name)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
    assert read(tmp_path / name) == read(tmp_path / f"{name}.gz") == [("007", 1.5), ("NA", -0.25)]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"", "the file is empty"),
        (b"reference,jnd\n", "a header and no rows"),
        (b"reference,score\na,1\n", "no column 'jnd'; its headers are reference, score"),
        (b"reference,jnd,JND\na,1,2\n", "two columns are headed 'JND'"),
        (b"title\nreference,jnd\n \na,1\n\nb,high\n", "line 6: jnd 'high' is not a number"),
        (b"reference,jnd\na,1\n,2\n", "line 3: reference is empty"),
        (b"reference,jnd\na,1\nb,1,5\n", "line 3: 3 fields, where the header has 2"),
        (b'reference,jnd\na,"1,234"\n', "line 2: jnd '1,234' has a comma that may not be a decimal mark"),
        (b'reference,jnd,remark\na,1,\nb,2,"so\nc,3,\n', "line 3: a quotation mark is never closed"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(tmp_path, content, complaint):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(InputError, match=rf"table\.csv.*{complaint}"):
        read(tmp_path / "table.csv")


def test_json_lines_keep_their_numbers_and_a_damaged_one_is_named(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"a": 1}\n\n{"a": \n{"a": "x", "b": [1]}\n')
    with pytest.raises(InputError, match="line 3: not one JSON object"):
        read_table(path, ["a", "b"])
    table = read_table(path, ["a", "b"], skip_damaged=True)
    assert table.damaged == [3]
    with pytest.raises(InputError, match="line 4: a 'x' is not a number"):
        table.numbers("a")


@pytest.mark.parametrize("ending", ["\n", "\r\n", " \n", "\n\n"])
def test_json_lines_read_alike_in_bulk_and_line_by_line(tmp_path, ending):
    lines = [
        '{"day": "2020-01-01", "note": ": NaN", "jnd": NaN, "tags": [1]}',
        '{"day": "2020-01-02", "note": "a\\": NaN", "jnd": 0.1, "id": 1152921504606846977}',
    ]
    (tmp_path / "t.jsonl").write_bytes(("\ufeff" + ending.join(lines)).encode())
    table = read_table(tmp_path / "t.jsonl", ["day", "note", "jnd"])
    assert table.text("day").tolist() == ["2020-01-01", "2020-01-02"]
    assert table.text("note").tolist() == [": NaN", 'a": NaN']
    assert table.numbers("jnd", optional=True).fillna(9).tolist() == [9, 0.1]
    ids = read_table(tmp_path / "t.jsonl", ["day", "id"]).text("id", optional=True)
    assert ids.tolist() == ["", str(2**60 + 1)]


@pytest.mark.parametrize("text", ['{"a":1}{"a":2}\n\n', '{"a":\n1}{"a":2}\n', '{"a":1}{"a":2}\n'])
def test_a_json_line_holds_one_row(tmp_path, text):
    (tmp_path / "t.jsonl").write_text(text)
    with pytest.raises(InputError, match="line 1: not one JSON object"):
        read_table(tmp_path / "t.jsonl", ["a"])


def test_a_blank_json_line_hides_no_late_column_from_the_first_batch(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n' * 12_000 + '{"a": 1, "b": 2}\n\n')
    assert [part.columns for part in read_batches(tmp_path / "t.jsonl", ["a", "b"])] == [["a", "b"]]


def test_json_keys_that_differ_in_every_row_take_no_column_each(tmp_path):
    (path := tmp_path / "t.jsonl").write_text(
        "".join(f'{{"a": {row}, "votes": {{"rater{row}": 1}}}}\n' for row in range(3000))
    )
    script = (
        "import sys, pyarrow; from noticeable.tables.read import read_table;"
        "print(read_table(sys.argv[1], ['a']).numbers('a').sum(), pyarrow.default_memory_pool().max_memory())"
    )
    total, peak = subprocess.check_output([sys.executable, "-c", script, path]).split()
    assert float(total) == sum(range(3000))
    assert int(peak) < 10e6


FORMATS = ["t.csv", "t.tsv", "t.jsonl", "t.parquet"]


@pytest.mark.parametrize("name", FORMATS)
def test_batches_hold_the_rows_of_the_whole_to_the_last_digit(tmp_path, monkeypatch, name):
    monkeypatch.setattr(reader, "BATCH_ROWS", 1000)
    values = np.random.default_rng(0).normal(size=3000) / 1000
    rows = pd.DataFrame({"reference": [f"{number:01000}" for number in range(3000)], "jnd": values})
    write_batches([rows[:10], rows[10:]], tmp_path / name)
    parts = list(read_batches(tmp_path / name, ["reference", "jnd"]))
    assert len(parts) > 1
    assert pd.concat(part.numbers("jnd") for part in parts).tolist() == values.tolist()
    numbers = np.concatenate([part.row_numbers for part in parts])[[0, 1, 2999]]
    some = read_batches(tmp_path / name, ["jnd"], only=numbers)
    assert pd.concat(part.numbers("jnd") for part in some).to_dict() == dict(
        zip(numbers, values[[0, 1, 2999]], strict=True)
    )
    assert read(tmp_path / name) == list(rows.itertuples(index=False, name=None))


def test_batches_keep_their_line_numbers_across_empty_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_ROWS", 1000)
    lines = [f"{line},{'x' * 1000}" if line % 7 else " " for line in range(3, 5000)]
    (tmp_path / "t.csv").write_text("\n".join(["A title", "line,filler", *lines]))
    parts = list(read_batches(tmp_path / "t.csv", ["line"]))
    assert len(parts) > 2
    assert all((part.numbers("line") == part.row_numbers).all() for part in parts)


@pytest.mark.parametrize("name", FORMATS)
def test_too_many_rows_are_refused(tmp_path, monkeypatch, name):
    write_table(pd.DataFrame({"reference": list("abc"), "jnd": 1.0}), tmp_path / name)
    monkeypatch.setattr(reader, "MOST_ROWS", 3)
    assert len(read(tmp_path / name)) == 3
    monkeypatch.setattr(reader, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="more than 2 rows"):
        read(tmp_path / name)


@pytest.mark.parametrize(("name", "delimiter"), [("t.csv", ","), ("t.tsv", "\t")])
def test_text_is_no_formula_in_a_spreadsheet_and_comes_back_unchanged(tmp_path, name, delimiter):
    names = ["=1+1", "+a", "-a", "@SUM(A1)", "'=1", "'tis", "-5", "a\r=1", 'a\r\n"b"']
    rows = pd.DataFrame({"reference": pd.Categorical(names), "jnd": -0.5, "=x": [-1, *"abcdefgh"]})
    write_table(rows, tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-5", "-0.5", "-1"}
    assert read(tmp_path / name) == [(text, -0.5) for text in names]
    assert read_table(tmp_path / name, ["=x"]).has("=x")


def test_long_numeric_identifiers_keep_their_digits_beside_a_gap(tmp_path):
    write_table(pd.DataFrame({"id": pd.array([2**60 + 1, None]), "jnd": 1.0}), tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", ["id", "jnd"])
    assert table.text("id", optional=True).tolist() == [str(2**60 + 1), ""]


def test_not_sure_may_be_spelled_in_many_ways():
    spellings = ["not sure", "Not Sure", "NOT_SURE", "not-sure", "notsure", "not\u00a0sure", "Don’t know"]
    assert set(read_table(pd.DataFrame({"better": spellings}), ["better"]).choices("better", SIDES)) == {
        "tie"
    }


@pytest.mark.parametrize("name", ["t.json", "t.jsonl"])
def test_a_json_list_of_rows_is_a_table(tmp_path, name):
    (tmp_path / name).write_text('[\n{"reference": "007",\n "jnd": 1.5}]')
    assert read(tmp_path / name) == [("007", 1.5)]


def test_an_open_quote_is_not_passed_over_as_one_damaged_row(tmp_path):
    (tmp_path / "t.csv").write_text('reference,jnd\na,1\n"b,2\nc,3\n')
    with pytest.raises(InputError, match="line 3"):
        read(tmp_path / "t.csv", skip_damaged=True)


@pytest.mark.parametrize("text", ["reference,jnd", "reference,jnd\r", "reference,jnd\n007,1\r\n\x1a"])
def test_a_file_may_end_in_any_way(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert len(read_table(tmp_path / "t.csv", ["jnd"]).row_numbers) == text.count("007")
