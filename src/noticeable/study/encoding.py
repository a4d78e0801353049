"""Making the encodes and scores that a study lacks. Each reference is stored as it is finished."""

from collections import defaultdict

from noticeable.corpus.ladder import encode_ladder
from noticeable.imaging.codecs import get_codec
from noticeable.imaging.convert import to_srgb8
from noticeable.metrics.registry import get_metric
from noticeable.study import catalogue
from noticeable.study.catalogue import Encode, Original
from noticeable.study.folder import Study
from noticeable.support.parallel import run_tasks
from noticeable.support.progress import OnProgress
from noticeable.tables.names import ORIGINAL, condition_name


def encode_missing(study: Study, on_progress: OnProgress) -> None:
    levels = study.settings.levels
    encoded = catalogue.encoded_references(study)
    waiting = [original for name, original in catalogue.originals(study).items() if name not in encoded]
    tasks = [(original, codec) for original in waiting for codec in levels.codecs]

    def encode(task: tuple[Original, str]) -> tuple[Original, str, list[Encode]]:
        original, name = task
        codec = get_codec(name)
        encodes = [
            Encode(
                condition=condition_name(name, rung.level),
                stimulus=study.store_stimulus(rung.decoded),
                codec=name,
                level=rung.level,
                target=rung.target,
                setting=rung.quality,
                bytes=rung.size,
                encoder=codec.describe(),
            )
            for rung in encode_ladder(to_srgb8(study.read_stimulus(original.stimulus)), codec, levels)
        ]
        return original, name, encodes

    finished: defaultdict[Original, dict[str, list[Encode]]] = defaultdict(dict)
    for done, (original, codec, encodes) in enumerate(run_tasks(encode, tasks), start=1):
        finished[original][codec] = encodes
        if len(finished[original]) == len(levels.codecs):
            ladders = finished.pop(original)
            catalogue.add_encodes(study, original, [one for name in levels.codecs for one in ladders[name]])
        on_progress("Encoding", done, len(tasks))


def score_missing(study: Study, on_progress: OnProgress) -> None:
    """Score the very files that the server sends."""
    table = catalogue.conditions_table(study)
    tasks = []
    for reference, rows in table.groupby("reference"):
        if metrics := [name for name in study.settings.scored_metrics if rows[name].isna().any()]:
            tasks.append(
                (str(reference), dict(zip(rows["condition"], rows["stimulus"], strict=True)), metrics)
            )

    def score(task: tuple[str, dict[str, str], list[str]]) -> tuple[str, dict[tuple[str, str], float]]:
        reference, stimuli, metrics = task
        original = study.read_stimulus(stimuli[ORIGINAL])
        scorers = {name: get_metric(name).scorer(original, threads=1) for name in metrics}
        scores = {}
        for condition, stimulus in stimuli.items():
            image = study.read_stimulus(stimulus)
            scores.update({(condition, name): scorer(image) for name, scorer in scorers.items()})
        return reference, scores

    for done, (reference, scores) in enumerate(run_tasks(score, tasks), start=1):
        catalogue.add_scores(study, reference, scores)
        on_progress("Scoring", done, len(tasks))
