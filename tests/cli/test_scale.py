import json

import numpy as np
import pandas as pd
import pytest
from builders import read_export
from simulated_studies import aic3_study, exponential_ladders

import noticeable as nt


def test_scale_writes_its_tables_and_page_and_marks_simulated_answers(tmp_path, command):
    truth = exponential_ladders(np.random.default_rng(0), references=1)
    truth.to_parquet(tmp_path / "conditions.parquet")
    answers = aic3_study(truth, np.random.default_rng(0), observers=6).assign(simulated=True)
    answers.rename(columns={"observer": "who"}).to_csv(tmp_path / "answers.csv.xz", index=False)
    options = ["--conditions", tmp_path / "conditions.parquet", "--column", "observer=who", "--json"]
    code, out, err = command("scale", tmp_path / "answers.csv.xz", *options, "-o", tmp_path / "out/fit.csv")
    assert code == 0
    assert "These answers are simulated." in err
    assert [row["high"] for row in json.loads(out)] == nt.scale(answers, truth).table["high"].tolist()
    tables = {path.name: pd.read_csv(path) for path in (tmp_path / "out").glob("*.csv")}
    assert tables.keys() == {
        f"fit{name}.csv" for name in ("", ".parameters", ".checks", ".curves", ".residuals", ".observers")
    }
    assert all(table["simulated"].all() for table in tables.values())
    page = (tmp_path / "out/fit.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Simulated answers.", "curve shape", "deviance residual"))


@pytest.mark.usefixtures("without_verdicts")
def test_a_studys_responses_give_its_own_scale(study, command, monkeypatch):
    nt.simulate(study, answers=200)
    nt.write_report(study)
    monkeypatch.chdir(study)
    rows = json.loads(command("scale", "report/responses.tsv", "--json")[1])
    both = pd.DataFrame(rows).merge(read_export(study, "scale"), on=["reference", "condition"])
    assert len(both) == 52
    assert both["high_x"].tolist() == pytest.approx(both["high_y"])
    assert (study / "scale.html").exists()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["-o", "answers.csv"], "would be overwritten"),
        (["-o", "scale.xlsx"], "end the name in one of"),
        (["--model", "thurston"], "Did you mean 'thurstone'?"),
        (["--intervals", "people"], "answers, questions, observers"),
        (["--column", "observer"], "such as observer=subject_id"),
        (["absent.csv"], "absent.csv: cannot be read"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(tmp_path, command, monkeypatch, options, complaint):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "answers.csv").write_text(text := "reference,a,b,better\nr,original,x,a\n")
    code, out, err = command("scale", "answers.csv", *options)
    assert (code, out) == (2, "")
    assert complaint in err
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
