import hashlib
import json

import numpy as np
import pandas as pd
import pytest
from clip_files import save_clip
from simulated_corpora import corpus

import noticeable as nt
from noticeable import InputError
from noticeable.tables.write import write_table
from noticeable.workflows import measure_vmaf
from noticeable.workflows.calibrate import JOURNAL, calibrate


@pytest.fixture
def table():
    return corpus(np.random.default_rng(2), 15).round(3)


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_format_order_and_spelling_change_nothing(table, tmp_path, suffix):
    shuffled = table.sample(frac=1, random_state=0).replace({"screen_content": "Screen Content", "ugc": None})
    write_table(shuffled.rename(columns={"mos": "Score"}), path := tmp_path / f"corpus.{suffix}")
    result = calibrate(path, columns={"mos": "score"})
    pd.testing.assert_frame_equal(result.table, calibrate(table).table)
    assert result.corpus.inputs[0].sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_skipped_rows_are_counted_by_cause_with_their_lines(tmp_path):
    bad = [
        '{"mos": 3',
        "",
        '{"src": "a"}',
        '{"mos": "good"}',
        '{"mos": 7}',
        "[1]",
        '{"mos": NaN, "src": "b"}',
    ]
    bad += ['{"mos": true}', '{"mos": 3, "width": [1]}', '{"mos": 3, "vmaf": -1}']
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(['{"mos": "3.5"}', *bad, *['{"mos": 2}'] * 40]))
    result = calibrate(path)
    assert {
        cause: rows["first_lines"] for cause, rows in result.document["metadata"]["rows_skipped"].items()
    } == {
        "the line is damaged": [2, 7],
        "mos is empty": [4, 8],
        "mos is not a number": [5, 9],
        "mos is outside 1 to 5": [6],
        "width is not a number": [10],
        "vmaf is outside 0 to 100": [11],
    }
    assert result.recipes["ugc"].rows == 41
    assert "Skipped 2 rows: mos is empty (lines 4, 8)." in result.notes


def test_another_scale_needs_its_range(table):
    percent = table.assign(mos=25 * (table["mos"] - 1))
    with pytest.raises(InputError, match="--mos-range"):
        calibrate(percent)
    expected = calibrate(table).table
    pd.testing.assert_frame_equal(calibrate(percent, mos_range="0-100").table, expected)
    pd.testing.assert_frame_equal(
        calibrate(table.assign(mos=6 - table["mos"]), mos_range=(5, 1)).table, expected
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("src,score\na,3\n", "--column mos=HEADER"),
        ("mos\n", "no rows"),
        ("mos\nx\ny\n", "no row can be used"),
        ('src,mos\na,3\nb,"2\nc,4"\n', "line 3: mos runs over several lines"),
        ("src,mos\na,3\nb,2,5\nc,4,5\n", "most lines are damaged"),
    ],
)
def test_a_useless_table_exits_2_and_keeps_the_old_file(tmp_path, command, text, complaint):
    (tmp_path / "corpus.csv").write_text(text)
    (output := tmp_path / "recipes.json").write_text("old")
    code, _, error = command("calibrate", tmp_path / "corpus.csv", "-o", output)
    assert (code, output.read_text()) == (2, "old")
    assert complaint in error


def test_names_stay_text_in_the_page(table, tmp_path):
    calibrate(table.replace({"ugc": "<b>news</b>"}), tmp_path / "recipes.json")
    page = (tmp_path / "recipes.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;news" in page
    assert "<b>news" not in page


def test_vmaf_is_measured_and_an_interrupted_run_resumes(tmp_path, monkeypatch):
    pytest.importorskip("av")
    luma = np.random.default_rng(0).uniform(60, 200, (96, 128))
    for name, contrast in {"original": 1, "mild": 0.95, "harsh": 0.8}.items():
        save_clip(tmp_path / f"{name}.y4m", 128 + contrast * (luma - 128))
    (tmp_path / "broken.y4m").write_text("no video")
    names = ["mild.y4m", "harsh.y4m", "broken.y4m", "lost.y4m", "given.y4m"]
    rows = pd.DataFrame({"src": names, "source": "original.y4m", "mos": 3, "vmaf": [None] * 4 + [50]})
    write_table(rows, path := tmp_path / "corpus.csv")
    scored, score = [], measure_vmaf._score
    monkeypatch.setattr(measure_vmaf, "_score", lambda *pair: scored.append(pair[1].stem) or score(*pair))

    def interrupt(*progress):
        raise KeyboardInterrupt

    output = tmp_path / "out/recipes.json"
    with pytest.raises(KeyboardInterrupt):
        calibrate(path, output, on_progress=interrupt)
    with output.with_name(JOURNAL).open("a") as journal:
        journal.write('\n{"original": "torn')
    mild, harsh, *_, given = calibrate(path, output).corpus.clips["vmaf"]
    assert 100 > mild > harsh + 10 > 10
    assert given == 50
    assert scored == ["mild", "harsh", "broken"]
    lacking = json.loads(output.read_text())["metadata"]["rows_without_vmaf"]
    assert {cause: one["first_lines"] for cause, one in lacking.items()} == {
        "its clip cannot be scored": [4],
        "its clip is not found": [5],
    }
    save_clip(tmp_path / "mild.y4m", luma)
    assert calibrate(path, output).corpus.clips["vmaf"][0] > mild
    assert scored[3:] == ["mild", "broken"]


def test_hdr_clips_are_measured_on_their_pq_signal(tmp_path):
    pytest.importorskip("av")
    from metrics.test_vmaf import write_clip

    luma = np.random.default_rng(0).uniform(240, 800, (96, 128))
    for name, contrast, transfer in (("original", 1, 16), ("dull", 0.8, 16), ("untagged", 0.8, 2)):
        plane = (512 + contrast * (luma - 512)).astype(np.uint16)
        write_clip(tmp_path / f"{name}.mkv", [plane] * 2, color_trc=transfer)
    rows = pd.DataFrame({"src": ["dull.mkv", "untagged.mkv"], "source": "original.mkv", "mos": 3})
    corpus = calibrate(rows, clips_folder=tmp_path).corpus
    expected = nt.score(tmp_path / "original.mkv", tmp_path / "dull.mkv", metric="vmaf@pq")
    assert corpus.clips["vmaf"][0] == expected < 90
    assert corpus.without_vmaf["its clip cannot be scored"].first_lines == [2]


def test_a_size_with_a_thousands_point_is_refused(table):
    with pytest.raises(InputError, match="no whole number of pixels"):
        calibrate(table.assign(width="1.280", height="720"))


@pytest.mark.parametrize("column", ["vmaf", "predicted_vmaf"])
def test_vmaf_divided_by_100_is_refused(table, column):
    with pytest.raises(InputError, match=f"no {column} is above 1"):
        calibrate(table.assign(**{column: table["vmaf"].clip(0, 100) / 100}))


def test_opinion_that_falls_as_vmaf_rises_needs_its_range(table):
    with pytest.raises(InputError, match="give --mos-range 5:1"):
        calibrate(table.assign(mos=6 - table["mos"]))


def test_a_stand_in_for_a_missing_prediction_is_no_error_of_it(table):
    predicted = (table["vmaf"] + 1).mask(np.arange(len(table)) % 5 == 0, -1)
    result = calibrate(table.assign(predicted_vmaf=predicted))
    assert result.recipes["ugc"].values["tight_interval_max_width"].value == 2
    assert result.corpus.skipped["predicted_vmaf is outside 0 to 100"].count == (predicted < 0).sum()
