import json

import numpy as np
import pandas as pd
import pytest

from noticeable import InputError
from noticeable.corpus.pool import source
from noticeable.corpus.pool.quotas import fill_quotas
from noticeable.corpus.pool.request import Span
from noticeable.corpus.pool.spread import spread
from noticeable.tables import read as reader
from noticeable.tables.conditions import read_conditions
from noticeable.workflows.draw import draw

ORIGINS = {
    "screenshot": 14,
    "text": 9,
    "Line-Art": 12,
    "chart": 7,
    "ai": 8,
    "render": 6,
    "pixelart": 2,
    "photo": 5,
}
REJOIN = {
    "on": "name=ref_filename",
    "near": "human_score=ssim2",
    "columns": {
        "reference": "name",
        "score": "human_score",
        "path": "uri",
        "original": "ref_uri",
        "setting": "q",
    },
    "metrics": "score:higher",
    "factors": {"score": 100},
    "preset": "non-photo",
}


@pytest.fixture(scope="module")
def encodes():
    """Two scales of each origin, by three codecs at seven settings. jxl's setting is a distance."""
    rng, rows = np.random.default_rng(0), []
    categories = [name for name, count in ORIGINS.items() for _ in range(count)]
    for origin, category in enumerate(categories):
        for name in (f"o_{origin}.png.scale108x192", f"o_{origin}.png.scale216x384"):
            for offset, codec in enumerate(["avif", "jpeg", "jxl"]):
                for step in range(7):
                    q = 7.5 - step if codec == "jxl" else 5 + 15 * step
                    score = 20 + 10 * step + 3 * offset + rng.random()
                    rows.append(
                        (name, category, codec, q, score, f"s3://e/{name}/{codec}{q}", f"refs/{name}")
                    )
    return pd.DataFrame(rows, columns=["ref_filename", "category", "codec", "q", "ssim2", "uri", "ref_uri"])


@pytest.fixture(scope="module")
def features(encodes):
    some = encodes.sample(frac=0.8, random_state=0)
    scores = (some["ssim2"] / 100).astype(np.float32)
    return pd.DataFrame({"name": some["ref_filename"], "human_score": scores, "f0": 0.5}).reset_index(
        drop=True
    )


@pytest.fixture
def single(encodes):
    return encodes.rename(columns={"ref_filename": "reference", "uri": "path", "ref_uri": "original"})


def drawn(result):
    return result.table[result.table["condition"] != "original"]


def test_a_rejoined_draw_meets_its_quotas_with_the_pools_own_encodes(features, encodes):
    result = draw(features, encodes, **REJOIN)
    table, rows = result.table, drawn(result)
    originals = table[table["condition"] == "original"]
    assert originals["category"].value_counts().to_dict() == {
        "screenshot": 10,
        "text": 8,
        "Line-Art": 10,
        "chart": 7,
        "ai": 7,
        "render": 6,
        "pixelart": 2,
    }
    assert originals["reference"].str.partition(".")[0].is_unique
    assert (originals["path"] == "refs/" + originals["reference"]).all()
    assert result.categories.query("shortfall > 0")[["category", "shortfall"]].values.tolist() == [
        ["pixel art", 1]
    ]

    truth = rows.merge(encodes, left_on="path", right_on="uri", suffixes=("", "_true"), validate="1:1")
    assert len(truth) == len(rows) == len(read_conditions(rows))
    assert (
        truth[["reference", "codec"]].values.tolist() == truth[["ref_filename", "codec_true"]].values.tolist()
    )
    np.testing.assert_allclose(truth["score"], truth["ssim2"], atol=1e-4)
    assert (truth["setting"].astype(float) == truth["q"]).all()
    for reference, own in rows.groupby("reference"):
        offered = features.loc[features["name"] == reference, "human_score"].astype(float) * 100
        assert (len(own), own["codec"].nunique()) == (min(12, len(offered)), 3)
        assert (own["score"].min(), own["score"].max()) == (offered.min(), offered.max())
    for _, ladder in rows.groupby(["reference", "codec"]):
        assert ladder["level"].tolist() == list(range(1, len(ladder) + 1))
        assert ladder["score"].is_monotonic_decreasing
    assert set(result.record["got"]["levels_ranked_by"].values()) == {"setting"}


def test_the_seed_decides_the_draw_and_not_the_order_format_or_batches(
    features, encodes, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    first = draw(features, encodes, **REJOIN).table
    assert set(draw(features, encodes, **REJOIN, seed=1).table["reference"]) != set(first["reference"])
    monkeypatch.setattr(reader, "BATCH_ROWS", 500)
    monkeypatch.setattr(source, "_KEPT_ROWS", 600)
    features[::-1].to_parquet("features.parquet")
    encodes[::-1].to_json("encodes.jsonl", orient="records", lines=True)
    encodes.sample(frac=1, random_state=0).to_csv("encodes.csv", sep=";", index=False)
    for details in ("encodes.jsonl", "encodes.csv"):
        pd.testing.assert_frame_equal(draw("features.parquet", details, **REJOIN).table, first)


def test_doubtful_rows_are_reported_and_never_drawn(features, encodes):
    def partner(row):
        return encodes.loc[[(encodes["ssim2"] - 100 * float(features["human_score"][row])).abs().idxmin()]]

    pool = features.copy()
    pool.loc[0, "name"] = "o_999.png.scale1x1"
    pool.loc[1, "human_score"] = np.nan
    pool = pd.concat([pool, pool[5:6]], ignore_index=True)
    details = pd.concat([encodes, partner(2).assign(uri="s3://e/rival"), partner(3)], ignore_index=True)
    details.loc[partner(4).index, "uri"] = None
    result = draw(pool, details, **REJOIN | {"quotas": {"*": 99}, "preset": None, "conditions": "1-99"})
    assert result.left_out[["row", "cause"]].values.tolist() == [
        *([1, "unmatched"], [2, "unmatched"], [3, "ambiguous"], [5, "incomplete"], [len(pool), "repeated"])
    ]
    assert result.left_out["pool_name"][0] == "o_999.png.scale1x1"
    assert result.record["got"]["rows"]["usable"] == len(pool) - 5
    assert not result.table["path"].isin(["s3://e/rival", *partner(2)["uri"]]).any()


def test_a_join_on_the_name_alone_is_not_guessed(features, encodes):
    with pytest.raises(
        InputError, match=rf"{len(features):,} of {len(features):,} rows are ambiguous.*--near"
    ):
        draw(features, encodes, **REJOIN | {"near": ()})
    with pytest.raises(InputError, match="rows are unmatched"):
        draw(features.assign(name="other"), encodes, **REJOIN)
    with pytest.raises(InputError, match=r"its codec is 'webp', but the row it joins.*--on codec"):
        draw(features.assign(codec="webp"), encodes, **REJOIN)


def test_a_pattern_pulls_out_the_key_and_categories_are_gathered(single):
    pool = single.drop(columns="category")
    kinds = pd.DataFrame({"id": range(30), "category": ["1-web-screens", "2-phone-screens", "plots"] * 10})
    result = draw(
        pool,
        kinds,
        on="origin=id",
        patterns={"reference": r"^o_(?P<origin>\d+)"},
        metrics="ssim2:higher",
        quotas={"screens": (3, 25), "*": 2},
        categories={"screens": "*-screens"},
    )
    assert result.categories[["category", "drawn"]].values.tolist() == [["screens", 20], ["plots", 2]]
    kind = result.table["reference"].str.extract(r"o_(\d+)")[0].astype(int) % 3
    assert (result.table["category"] == np.where(kind == 2, "plots", "screens")).all()


def test_a_second_table_of_names_limits_the_references(single):
    names = pd.DataFrame({"name": ["o_1.png.scale108x192"] * 3 + ["o_20.png.scale216x384"]})
    result = draw(single, names, on="reference=name", metrics="ssim2:higher", quotas={"*": 5})
    assert set(result.table["reference"]) == set(names["name"])


def test_rows_that_disagree_are_left_out(single):
    single = single[:84].copy()
    single.loc[0, "category"] = "photo"
    single.loc[30, "path"] = single.loc[31, "path"]
    result = draw(single, metrics="ssim2:higher", quotas={"*": 5})
    assert result.left_out.query("cause == 'conflicting'")["row"].tolist() == [*range(1, 22), 31, 32]


def test_the_command_writes_a_manifest_that_can_be_drawn_from_again(single, tmp_path, command):
    (tmp_path / "pool").mkdir()
    single.assign(bytes=single["ssim2"].round() * 10, width=40, height=50).to_csv(
        tmp_path / "pool/all.tsv", sep="\t"
    )
    manifest = tmp_path / "study/drawn.csv"
    options = ["--metric", "ssim2:higher", "--preset", "non-photo", "--quota", "chart=2", "--json"]
    code, printed, remarks = command("draw", tmp_path / "pool/all.tsv", "-o", manifest, *options)
    assert code == 0
    assert "Shortfall in pixel art: 2 of 3-5" in remarks
    assert "Categories without a quota: photo" in remarks
    record = json.loads((tmp_path / "study/drawn.record.json").read_text())
    assert record["got"]["categories"] == json.loads(printed)
    assert (record["asked"]["quotas"]["chart"], record["got"]["references"]) == ([2, 2], 45)
    table = pd.read_csv(manifest)
    assert table["path"][0] == f"../pool/refs/{table['reference'][0]}"
    np.testing.assert_allclose(table["bpp"], table["ssim2"].round() / 25)

    fewer = draw(manifest, output=tmp_path / "fewer.csv", quotas={"text": 3}, conditions=4).table
    assert len(fewer) == 3 * 5
    assert fewer["path"][0] == f"pool/refs/{fewer['reference'][0]}"


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"on": "nam=ref_filename"}, "unknown key 'nam'. Did you mean 'name'"),
        ({"on": ()}, "Give --on"),
        ({"columns": {"reference": "name", "score": "human_score"}}, "--column path=HEADER"),
        ({"patterns": {"name": r"o_(\d+)"}}, "Name each group"),
        ({"metrics": "score"}, "which way 'score' is better"),
        ({"factors": {"scor": 100}}, "Did you mean 'score'"),
        ({"quotas": {"text": "8-6"}}, "not a count or a range"),
        ({"preset": None}, "say what to draw"),
        ({"conditions": 30}, "0 have an original and 30 or more usable encodes"),
    ],
)
def test_a_faulty_request_is_refused_with_its_fix(features, encodes, change, complaint):
    with pytest.raises(InputError, match=complaint):
        draw(features, encodes, **REJOIN | change)


def test_a_category_gives_way_when_another_has_no_other_origin():
    candidates = pd.DataFrame({"quota": ["a", "a", "b"], "origin": [1, 2, 1]})
    assert sorted(fill_quotas(candidates, {"a": Span(1, 2), "b": Span(1, 1)})) == [1, 2]


def test_conditions_span_the_range_and_the_codecs_of_a_lopsided_pool():
    scores = np.concatenate([np.linspace(85, 95, 300), np.linspace(20, 85, 40), [88.0]])
    codecs = np.concatenate([np.arange(340) % 2, [2]])
    chosen = spread(scores, codecs, 12)
    assert sorted(np.bincount(codecs[chosen])) == [1, 5, 6]
    assert np.ptp(scores[chosen]) == 75
    assert np.diff(np.sort(scores[chosen])).max() < 2 * 75 / 11


def test_a_score_named_as_our_metric_is_not_left_behind(single):
    pool = single.rename(columns={"ssim2": "SSIMULACRA 2"}).assign(bpp=1.0)
    expected = draw(pool, metrics="ssimulacra2", preset="non-photo").table
    assert "ssimulacra2" in expected
    pd.testing.assert_frame_equal(draw(pool, preset="non-photo").table, expected)
    renamed = draw(single.assign(bpp=1.0), columns={"ssimulacra2": "ssim2"}, preset="non-photo")
    pd.testing.assert_frame_equal(renamed.table, expected)


def test_a_category_must_count_towards_a_quota(single):
    with pytest.raises(InputError, match="Did you mean 'charts'"):
        draw(single, metrics="ssim2:higher", preset="non-photo", categories={"chrts": "photo"})


def test_a_forgotten_factor_is_suggested(features, encodes):
    with pytest.raises(InputError, match="give the pool's a --factor"):
        draw(features, encodes, **REJOIN | {"factors": {}})


def test_an_originals_own_score_may_be_infinite(single):
    pristine = single.drop_duplicates("reference").assign(condition="original", ssim2=np.inf)
    pool = pd.concat([single, pristine.assign(path=pristine["original"])]).drop(columns="original")
    table = draw(pool, metrics="ssim2:higher", quotas={"text": 2}).table
    assert (
        table["ssim2"].isna().tolist()
        == (table["condition"] == "original").tolist()
        == [True, *[False] * 12] * 2
    )


def test_a_thousands_mark_makes_no_wrong_bitrate(single):
    with pytest.raises(InputError, match=r"width '1\.920' seems to have a thousands mark"):
        draw(single.assign(bytes=900, width="1.920", height=800), metrics="ssim2:higher", quotas={"text": 2})


def test_json_lines_may_leave_a_column_out_of_every_drawn_row(single, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "_KEPT_ROWS", 0)
    single.to_json(pool := tmp_path / "pool.jsonl", orient="records", lines=True, double_precision=15)
    pool.write_text(pool.read_text().replace("{", '{"bpp":1.5,', 1))
    table = draw(pool, metrics="ssim2:higher", quotas={"text": 2}).table
    assert (len(table), "bpp" in table) == (26, False)
