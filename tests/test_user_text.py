"""Names that mean something to HTML, SQL, a shell or a spreadsheet are only names."""

import csv
import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from builders import edit_settings, picture, save_picture
from PIL import Image
from simulated_corpora import judged

import noticeable as nt
from noticeable.report.contact_sheet import contact_sheet, reference_page
from noticeable.report.dashboard import Dashboard
from noticeable.study.folder import Study
from noticeable.study.observations import Arrival, Seating
from noticeable.study.service import Service
from noticeable.tables.read import read_table
from noticeable.tables.write import write_table

MARKUP, MATHS, FORMULA = "<blink>&\"'", "$x^$", "=1+1"
NAMES = [MARKUP, MATHS, FORMULA, "../x", "a;b'); --", "画質", "{0}%s`\\"]
# The exports have a `theta` of their own.
METRICS = [MARKUP, MATHS, "画質", "theta"]


@pytest.fixture(scope="module")
def odd_study(tmp_path_factory):
    """Each name is a reference, a category and a codec, and starts two conditions."""
    folder, rows = tmp_path_factory.mktemp("odd") / "inner", []
    for seed, name in enumerate(NAMES):
        save_picture(folder / f"{seed}.png", pixels := picture(seed, 48, 40))
        rows.append({"reference": name, "category": name, "condition": "original", "path": f"{seed}.png"})
        for place, codec in enumerate((name, NAMES[seed - 1])):
            for level, quality in enumerate((80 - place, 20 - place), start=1):
                Image.fromarray(pixels).save(folder / (path := f"{seed}-{quality}.jpg"), quality=quality)
                row = {"reference": name, "condition": f"{codec}{level}", "codec": codec, "path": path}
                rows.append(row | dict.fromkeys(METRICS, quality + seed))
    write_table(pd.DataFrame(rows), folder / "manifest.csv")
    nt.prepare(folder / "manifest.csv", folder / "study", metrics=[f"{name}:higher" for name in METRICS])
    edit_settings(folder / "study", None, title=" ".join(NAMES))
    nt.simulate(folder / "study", answers=200)
    nt.write_report(folder / "study")
    return folder / "study"


def assert_only_text(page, names=NAMES):
    assert "<blink" not in page
    assert [name for name in names if name not in html.unescape(page)] == []


def test_the_report_and_its_plots(odd_study):
    page = (odd_study / "report/index.html").read_text(encoding="utf-8")
    assert_only_text(page)
    plots = re.findall(r'<svg class="chart".*?</svg>', page, re.DOTALL)
    labels = {text for plot in plots for text in ElementTree.fromstring(plot).itertext()}
    assert f"{MARKUP} (supplied)" in labels


def test_the_researchers_pages(odd_study):
    with Study.open(odd_study) as study:
        assert_only_text(Dashboard(study).page(None))
        assert_only_text(contact_sheet(study))
        for name in NAMES:
            assert_only_text(reference_page(study, name), [name])


def test_exports_hold_no_formula_and_give_the_names_back(odd_study):
    exports = list((odd_study / "report").glob("*.tsv"))
    assert len(exports) > 5
    for path in exports:
        with path.open(encoding="utf-8", newline="") as file:
            assert not [cell for row in csv.reader(file, "excel-tab") for cell in row if cell[:1] == "="]
    table = read_table(odd_study / "report/conditions.tsv", ["reference", "category", *METRICS])
    assert set(table.text("reference")) == set(table.text("category")) == set(NAMES)
    assert all(map(table.has, METRICS))


def test_no_name_becomes_a_path(odd_study):
    names = [path.name for path in odd_study.parents[1].rglob("*")]
    assert [name for name in names if name == "x" or not re.fullmatch(r"[\w.-]+", name, re.ASCII)] == []


@pytest.mark.filterwarnings("error", "ignore::pytest.PytestWarning")
@pytest.mark.parametrize("name", [MATHS, "画質"])
def test_the_page_of_a_validation(odd_study, tmp_path, command, name):
    table, page = odd_study / "report/conditions.tsv", tmp_path / "page.html"
    options = ["--metric", "theta:higher", "--human", f"{name}:higher", "--page", page]
    assert command("validate", table, *options)[0] == 0
    assert_only_text(page.read_text(encoding="utf-8"))


def test_the_page_of_a_profile(tmp_path):
    table = judged(np.random.default_rng(0), 4, dict.fromkeys(NAMES, 0.05), between=0.1)
    nt.calibrate(
        table.rename(columns={"ssimulacra2": MARKUP}), tmp_path / "p.json", metrics=[f"{MARKUP}:higher"]
    )
    assert_only_text((tmp_path / "p.html").read_text(encoding="utf-8"))


def test_laboratories(study_with):
    with Study.open(study_with('mode = "crowd"')) as study:
        service = Service(study)
        for name in NAMES:
            arrival = Arrival(consent=True, viewing=Seating(laboratory=name))
            service.upcoming(service.start_session(arrival).session)
        assert_only_text(Dashboard(study).page(None))
