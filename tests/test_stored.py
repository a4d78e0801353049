"""Each version of the stored formats still opens, whole. The examples are simulated."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from builders import read_export
from study.judging import judge

import noticeable as nt
from noticeable.calibration.profile import read_profile
from noticeable.study.database import FORMAT
from noticeable.study.observations import Arrival
from noticeable.workflows.serve import open_service

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_study_keeps_its_answers_and_goes_on(version, tmp_path):
    study = shutil.copytree(STORED / str(version) / "study", tmp_path / "study")
    with closing(sqlite3.connect(study / "study.db")) as database:
        database.executescript((study / "study.sql").read_text(encoding="utf-8"))
        stored = database.execute(
            "SELECT trial, reference, a, b, better FROM responses ORDER BY number"
        ).fetchall()
    assert len(stored) == 120
    assert nt.write_report(study).scale["jnd"].count() == 8
    assert (
        list(
            map(tuple, read_export(study, "responses")[["trial", "reference", "a", "b", "better"]].to_numpy())
        )
        == stored
    )
    with open_service(study, rng=Random("going on")) as service:
        assert len(judge(service, service.start_session(Arrival(simulated=True)).session, most=20)) == 20


def test_a_stored_profile_and_recipes_keep_their_meaning(tmp_path):
    # They were fitted to scores of 95 − 15·JND.
    assert read_profile(STORED / "1/profile.json").curve().score(1).value == pytest.approx(80, abs=1)
    recipes = json.loads((STORED / "1/recipes.json").read_text(encoding="utf-8"))
    recipes["recipes"]["ugc"]["force_single_rung"] = True
    (changed := tmp_path / "changed.json").write_text(json.dumps(recipes))
    assert len(nt.diff(STORED / "1/recipes.json", changed)) == 1


def test_another_programs_database_is_refused(study):
    (study / "study.db").unlink()
    with closing(sqlite3.connect(study / "study.db")) as database:
        database.execute("CREATE TABLE answers (other)")
    with pytest.raises(nt.InputError, match="not a database that this version wrote"):
        nt.write_report(study)
