import gzip

import pandas as pd
import pytest

from noticeable import InputError
from noticeable.tables.read import read_table
from noticeable.tables.write import write_table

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
