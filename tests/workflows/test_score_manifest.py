import hashlib
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from builders import picture, save_picture
from servers import dask_cluster

import noticeable as nt
from noticeable.corpus.pair_scores import Batch, File, Pair, Recipe, score_batch
from noticeable.imaging.viewing import Viewing
from noticeable.support.isolation import stop_idle
from noticeable.workflows.score_manifest import score_manifest


@pytest.fixture
def pool(tmp_path):
    """Three originals of eight encodes each, in no order, with the scores that `nt.score` gives."""
    rows = []
    for seed, reference in enumerate(["007", "NA", "=é"]):
        for level in range(9):
            path = f"files/{reference}-{level}.png"
            save_picture(tmp_path / path, picture(seed) // (1 + 2 * level) * (1 + 2 * level))
            score = nt.score(tmp_path / f"files/{reference}-0.png", tmp_path / path)
            rows.append((reference, f"step_{level}" if level else "original", level, path, score))
    table = pd.DataFrame(rows, columns=["reference", "condition", "level", "path", "expected"])
    return table.sample(frac=1, random_state=0)


@pytest.fixture
def crashes(tmp_path, monkeypatch):
    """Python's own start-up hook makes the reading of one file a segfault, and of another a dead parent."""
    (hooks := tmp_path / "hooks").mkdir()
    (hooks / "sitecustomize.py").write_text(
        "import os, resource, signal, sys\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "def hook(event, details, parent=os.getppid()):\n"
        "    if event == 'open' and str(details[0]).endswith('007-2.png'):\n"
        "        os.kill(os.getpid(), signal.SIGSEGV)\n"
        "    if event == 'open' and str(details[0]).endswith('worker-killer.png'):\n"
        "        os.kill(parent, signal.SIGKILL)\n"
        "sys.addaudithook(hook)\n"
    )
    monkeypatch.syspath_prepend(hooks)
    stop_idle()
    yield {"PYTHONPATH": os.pathsep.join(sys.path)}
    stop_idle()


def encodes(pool):
    return pool[pool["condition"] != "original"].reset_index(drop=True)


def run(pool, folder, **options):
    pool.to_csv(folder / "pool.csv", index=False)
    scored = score_manifest(folder / "pool.csv", folder / "out" / "scores.parquet", **options)
    return scored, pd.read_parquet(scored.output)


def stop_after(pairs):
    def on_progress(stage, done, total):
        if done == pairs:
            raise KeyboardInterrupt

    return on_progress


def test_each_pair_gets_the_score_that_it_gets_alone_in_the_order_of_the_table(pool, tmp_path):
    _, scores = run(pool, tmp_path)
    names = ["reference", "condition", "level"]
    assert (
        scores[[*names, "ssimulacra2"]].values.tolist() == encodes(pool)[[*names, "expected"]].values.tolist()
    )
    assert scores["error"].isna().all()
    assert all((tmp_path / "out" / path).exists() for path in [*scores["path"], *scores["original"]])
    assert "viewing" not in scores
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["scores.parquet"]


def test_the_command_takes_what_score_prints(pool, tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, printed, _ = command("score", "files/NA-0.png", "files/NA-1.png", "files/NA-5.png", "--json")
    (tmp_path / "pairs.json").write_text(printed)
    code, again, _ = command("score", "--manifest", "pairs.json", "-o", "scores.csv", "--json")
    assert code == 0
    assert json.loads(again) == [row | {"error": None} for row in json.loads(printed)]
    assert command("score", "--manifest", "scores.csv", "-o", "scores.csv")[0] == 2


def test_failed_pairs_have_their_causes_and_only_they_are_tried_again(pool, tmp_path):
    good = (tmp_path / "files/007-2.png").read_bytes()
    (tmp_path / "files/007-1.png").unlink()
    (tmp_path / "files/007-2.png").write_bytes(good[:200])
    save_picture(tmp_path / "files/007-3.png", picture(0, width=50))
    pool = pool[pool["path"] != "files/NA-0.png"].replace({"files/007-4.png": "ftp://127.0.0.1/a.png"})
    scored, scores = run(pool, tmp_path)
    errors = scores.set_index(["reference", "level"])["error"]
    for level, cause in enumerate(["no such file", "truncated", "sizes differ", "https://"], start=1):
        assert cause in errors["007", level]
    assert errors["NA"].str.startswith("the original: the table gives no path").all()
    assert (scored.failed, scores["ssimulacra2"].notna().sum()) == (12, 12)
    (tmp_path / "files/007-2.png").write_bytes(good)
    scored, _ = run(pool, tmp_path)
    assert (scored.failed, scored.resumed) == (11, 12)


def test_a_pair_that_crashes_its_process_is_recorded_and_the_rest_go_on(pool, tmp_path, crashes):
    scored, scores = run(pool, tmp_path)
    failed = scores["error"].notna()
    assert scored.failed == 1
    assert "007-2.png: scoring it crashed (SIGSEGV)" in scores["error"][failed].item()
    assert scores["ssimulacra2"][~failed].tolist() == encodes(pool)["expected"][~failed].tolist()


def test_a_pair_that_kills_workers_is_recorded_and_the_rest_go_on(pool, tmp_path, crashes, monkeypatch):
    monkeypatch.setattr("noticeable.workflows.score_manifest._CLUSTER_THREADS", 1)
    (tmp_path / "files/NA-3.png").rename(tmp_path / "files/worker-killer.png")
    pool = pool[pool["reference"] == "NA"].replace({"files/NA-3.png": "files/worker-killer.png"})
    # One worker dies of the whole task and one of the pair alone.
    settings = crashes | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    with dask_cluster(tmp_path, workers=3, environment=settings) as cluster:
        _, scores = run(pool, tmp_path, cluster=cluster.address)
    failed = scores["level"] == 3
    assert "brought down every worker" in scores["error"][failed].item()
    assert scores["ssimulacra2"][~failed].tolist() == encodes(pool)["expected"][~failed].tolist()


def test_a_killed_run_carries_on(pool, tmp_path):
    pool.to_csv(tmp_path / "pool.csv", index=False)
    script = (
        "import os; from noticeable.workflows.score_manifest import score_manifest as score\n"
        "score('pool.csv', 'out/scores.parquet', on_progress=lambda _, done, __: done == 8 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert not (tmp_path / "out/scores.parquet").exists()
    scored, scores = run(pool, tmp_path)
    assert 8 <= scored.resumed < 24
    assert scores["ssimulacra2"].tolist() == encodes(pool)["expected"].tolist()


def test_resuming_notices_other_files_rows_and_metrics(pool, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(pool, tmp_path, on_progress=stop_after(24))
    save_picture(tmp_path / "files/007-1.png", picture(0))
    changed = pool.replace({"files/NA-0.png": "files/NA-1.png"})[::-1]
    with pytest.raises(KeyboardInterrupt):
        run(changed, tmp_path, on_progress=stop_after(24))
    scored, scores = run(changed, tmp_path, metrics=["ssimulacra2", "ssimulacra2-exact"])
    assert scored.resumed == 0
    assert scores.loc[scores["ssimulacra2"] == 100, "path"].sort_values().tolist() == [
        "../files/007-1.png",
        "../files/NA-1.png",
    ]
    assert scores["ssimulacra2-exact"].notna().all()


def test_another_viewing_is_scored_again_and_recorded(pool, tmp_path):
    pool = pool[(pool["reference"] == "007") & (pool["level"] < 2)]
    with pytest.raises(KeyboardInterrupt):
        run(pool, tmp_path, metrics="hdr-vdp-3", on_progress=stop_after(1))
    near = Viewing(pixels_per_degree=20)
    scored, scores = run(pool, tmp_path, metrics="hdr-vdp-3", viewing=near)
    assert (scored.resumed, scores["viewing"].tolist()) == (0, [str(near)])
    assert scores["hdr-vdp-3"][0] != run(pool, tmp_path, metrics="hdr-vdp-3")[1]["hdr-vdp-3"][0]


def test_faults_of_the_whole_run_cost_no_earlier_results(pool, tmp_path):
    _, before = run(pool, tmp_path)
    with pytest.raises(nt.InputError, match=r"line 29: condition .* is listed twice"):
        run(pd.concat([pool, encodes(pool)[:1]]), tmp_path)
    with pytest.raises(nt.InputError, match="no column 'path'"):
        run(pool.drop(columns="path"), tmp_path)
    with pytest.raises(nt.InputError, match="every pair failed"):
        run(pool.assign(path="absent.png"), tmp_path)
    with pytest.raises(nt.InputError, match="Another run is writing"):
        run(pool, tmp_path, on_progress=lambda *_: run(pool, tmp_path))
    assert pd.read_parquet(tmp_path / "out/scores.parquet").equals(before)


def test_remote_pairs_are_verified_and_their_signatures_stay_out_of_the_results(https, s3, pool, tmp_path):
    contents = {path: (tmp_path / path).read_bytes() for path in pool["path"]}
    contents["files/007-3.png"] = b"not an image"
    https.faults["files/007-1.png"] = ["drop"]
    remote = pool.assign(
        path=[
            s3.put(path, content) if "NA" in path else https.put(path, content) + "?Signature=secret"
            for path, content in contents.items()
        ],
        sha256=[None if "é" in path else hashlib.sha256(data).hexdigest() for path, data in contents.items()],
    )
    https.put("files/007-2.png", contents["files/007-1.png"])
    _, scores = run(remote, tmp_path)
    errors = scores.set_index("level")["error"].dropna()
    assert "007-2.png: its sha256 checksum" in errors[2]
    assert errors[3].startswith(f"{https.address}/files/007-3.png: it is not a")
    assert (scores["ssimulacra2"] == encodes(pool)["expected"]).sum() == 22
    assert "secret" not in scores.to_csv()

    https.put("files/=é-1.png", contents["files/=é-0.png"])
    scored, scores = run(remote, tmp_path)
    assert (scored.resumed, scores["ssimulacra2"].max()) == (21, 100)


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(https, cluster, pool, tmp_path):
    pool["path"] = [
        path if "NA" in path else https.put(path, (tmp_path / path).read_bytes()) for path in pool.path
    ]

    def kill_a_worker(stage, done, total):
        if done == 8:
            cluster.workers[0].kill()

    scored, scores = run(pool, tmp_path, cluster=cluster.address, on_progress=kill_a_worker)
    assert (cluster.workers[0].wait(60), scored.failed) == (-9, 0)
    assert scores.equals(run(pool, tmp_path)[1])


def test_a_worker_with_another_file_at_a_local_path_stops_the_run(pool, tmp_path):
    original, encode = File("files/NA-0.png", None), File("files/NA-1.png", None)
    batch = Batch(tmp_path, original, [Pair(1, encode)], "run", expected={encode: "another size and time"})
    with pytest.raises(nt.InputError, match=r"NA-1\.png: a worker has no such file, or a different one"):
        score_batch(Recipe(("ssimulacra2",), Viewing(), None), batch)


def test_an_infinite_score_is_a_result_and_a_metric_that_fails_spoils_no_other(pool, tmp_path):
    pairs = pd.DataFrame(
        {"reference": [tmp_path / "files/NA-0.png"], "distorted": [tmp_path / "files/NA-0.png"]}
    )
    score_manifest(pairs, tmp_path / "scores.jsonl", metrics=["ms-ssim", "psnr-y"])
    row = json.loads((tmp_path / "scores.jsonl").read_text())
    assert (row["ms-ssim"], row["psnr-y"]) == (None, float("inf"))
    assert "MS-SSIM needs at least" in row["error"]
