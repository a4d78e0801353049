"""Making the encodes, boosted frames and scores that a study lacks.

Each reference is stored as it is finished. A task carries its frames with it, so that a cluster's
workers need no disk in common.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from noticeable.corpus.boost import boost_reference
from noticeable.corpus.ladder import Ladder
from noticeable.corpus.scoring import score_frames
from noticeable.metrics.registry import get_metric
from noticeable.study import catalogue, readiness
from noticeable.study.catalogue import Encode
from noticeable.study.folder import Study
from noticeable.support.cluster import TaskRunner
from noticeable.support.errors import InputError
from noticeable.support.progress import OnProgress
from noticeable.tables.names import condition_name

Result = TypeVar("Result")
# The reference, any other label, and the work.
Task = tuple[str, Any, Callable[[], Result]]


def make_missing(study: Study, run: TaskRunner, on_progress: OnProgress) -> None:
    _encode(study, run, on_progress)
    _boost(study, run, on_progress)
    add_scores(study, readiness.unscored(study), run, on_progress)


def _encode(study: Study, run: TaskRunner, on_progress: OnProgress) -> None:
    settings, encoded = study.settings, catalogue.encoded_references(study)
    waiting = {name: one for name, one in catalogue.originals(study).items() if name not in encoded}
    known = settings.codecs(study.folder.resolve())
    codecs = [known[name] for name in settings.levels.codecs]

    def tasks() -> Iterator[Task[Any]]:
        for reference, original in waiting.items():
            png = study.stimulus_file(original.stimulus).read_bytes()
            for codec in codecs:
                targets, viewing = settings.levels.targets(codec, reference), settings.viewing.described()
                ladder = Ladder(png, codec, settings.levels.by, targets, settings.images, viewing)
                yield reference, codec.name, ladder.encode

    finished: defaultdict[str, dict[str, list[Encode]]] = defaultdict(dict)
    for done, (reference, name, rungs) in enumerate(run(_perform, tasks()), start=1):
        original = waiting[reference]
        finished[reference][name] = [
            Encode(
                condition=condition_name(name, rung.level),
                stimulus=study.store(rung.frame),
                codec=name,
                level=rung.level,
                target=rung.target,
                setting=rung.quality,
                bytes=rung.size,
                bpp=8 * rung.size / (original.width * original.height),
                encoder=rung.encoder,
            )
            for rung in rungs
        ]
        if len(finished[reference]) == len(codecs):
            ladders = finished.pop(reference)
            catalogue.add_encodes(study, original, [one for codec in codecs for one in ladders[codec.name]])
        on_progress("Encoding", done, len(waiting) * len(codecs))


def _boost(study: Study, run: TaskRunner, on_progress: OnProgress) -> None:
    waiting, aic3 = sorted(readiness.unboosted(study)), study.settings.aic3
    boost = partial(boost_reference, zoom=aic3.zoom, amplification=aic3.amplification)
    tasks = ((reference, None, partial(boost, _frames(study, reference))) for reference in waiting)
    for done, (reference, _, boosted) in enumerate(run(_perform, tasks), start=1):
        stored = {condition: study.store(frame) for condition, frame in boosted.frames.items()}
        with study.database.transaction():
            for condition, stimulus in stored.items():
                facts = (stimulus, boosted.width, boosted.height, condition in boosted.flashing)
                row = (reference, condition, study.settings.boost_recipe, *facts)
                study.database.rows("REPLACE INTO boosted VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        on_progress("Boosting", done, len(waiting))


def add_scores(
    study: Study, wanted: Mapping[str, Sequence[str]], run: TaskRunner, on_progress: OnProgress
) -> None:
    """Score the very files that the server sends, by the `wanted` metrics of each reference."""
    parts = [
        (reference, [name for name in metrics if get_metric(name).route == route])
        for reference, metrics in wanted.items()
        for route in dict.fromkeys(get_metric(name).route for name in metrics)
    ]
    score = partial(score_frames, viewing=study.settings.viewing.described())
    tasks = ((name, None, partial(score, _frames(study, name), metrics=metrics)) for name, metrics in parts)
    for done, (reference, _, scores) in enumerate(run(_perform, tasks), start=1):
        catalogue.add_scores(study, reference, scores)
        on_progress("Scoring", done, len(parts))


def remove_unused_frames(study: Study, candidates: Collection[str]) -> None:
    for unused in set(candidates) - catalogue.stimuli(study):
        study.stimulus_file(unused).unlink(missing_ok=True)


def _frames(study: Study, reference: str) -> dict[str, bytes]:
    rows = study.database.rows(
        "SELECT condition, stimulus FROM conditions WHERE reference = ? AND same_as IS NULL", reference
    )
    return {condition: study.stimulus_file(stimulus).read_bytes() for condition, stimulus in rows}


def _perform(task: Task[Result]) -> tuple[str, Any, Result]:
    reference, label, work = task
    try:
        return reference, label, work()
    except InputError as error:
        raise InputError(f"{reference}: {error}") from None
