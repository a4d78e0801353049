"""Making the encodes, boosted frames and scores that a study lacks.

Each reference is stored as it is finished. A task carries its frames with it, so that a cluster's
workers need no disk in common.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain

from noticeable.corpus.frames import Frame
from noticeable.corpus.ladder import Ladder, Rung
from noticeable.corpus.scoring import score_frames
from noticeable.metrics.registry import get_metric
from noticeable.study import catalogue, readiness
from noticeable.study.catalogue import Encode, Original
from noticeable.study.folder import Study
from noticeable.study.tasks import Task, perform
from noticeable.support.cluster import TaskRunner
from noticeable.support.memory import keep_freed_memory
from noticeable.support.progress import OnProgress
from noticeable.tables.names import condition_name

# A reference, and its frames by condition.
Framed = tuple[str, dict[str, Frame]]


def make_missing(study: Study, run: TaskRunner, on_progress: OnProgress) -> None:
    """A new reference is scored while its pixels are in memory, and the encoders go on with the next."""
    unscored, encoded = readiness.unscored(study), catalogue.encoded_references(study)
    waiting = {name: one for name, one in catalogue.originals(study).items() if name not in encoded}
    wanted = unscored | dict.fromkeys(waiting, study.settings.computed_metrics)
    with closing(_encode(study, waiting, run, on_progress)) as new:
        _score(study, chain(_stored(study, unscored), new), wanted, run, on_progress)
    _boost(study, run, on_progress)


def add_scores(
    study: Study, wanted: Mapping[str, Sequence[str]], run: TaskRunner, on_progress: OnProgress
) -> None:
    """Score stored references, each by its `wanted` metrics."""
    _score(study, _stored(study, wanted), wanted, run, on_progress)


def remove_unused_frames(study: Study, candidates: Collection[str]) -> None:
    for unused in set(candidates).difference(catalogue.stimuli(study)):
        study.stimulus_file(unused).unlink(missing_ok=True)


def _encode(
    study: Study, waiting: Mapping[str, Original], run: TaskRunner, on_progress: OnProgress
) -> Generator[Framed, None, None]:
    """Gives each reference once it is stored."""
    settings, known = study.settings, study.settings.codecs(study.folder.resolve())
    codecs = [known[name] for name in settings.levels.codecs]
    in_memory: dict[str, dict[str, Frame]] = {}
    keep_freed_memory()

    def tasks() -> Iterator[Task[list[Rung]]]:
        for reference, original in waiting.items():
            frame = study.frame(original.stimulus).holding(study.read_stimulus(original.stimulus))
            in_memory[reference] = {frame.stimulus: frame}
            for codec in codecs:
                targets, viewing = settings.levels.targets(codec, reference), settings.viewing.described()
                ladder = Ladder(frame, codec, settings.levels.by, targets, settings.images, viewing)
                yield reference, codec.name, ladder.encode

    finished: defaultdict[str, dict[str, list[Encode]]] = defaultdict(dict)
    for done, (reference, name, rungs) in enumerate(run(perform, tasks()), start=1):
        original = waiting[reference]
        finished[reference][name] = [_store_rung(study, original, name, rung) for rung in rungs]
        in_memory[reference] |= {rung.frame.stimulus: rung.frame for rung in rungs}
        if len(finished[reference]) == len(codecs):
            ladders, frames = finished.pop(reference), in_memory.pop(reference)
            catalogue.add_encodes(study, original, [one for codec in codecs for one in ladders[codec.name]])
            yield reference, _frames(study, reference, frames.__getitem__)
        on_progress("Encoding", done, len(waiting) * len(codecs))


def _store_rung(study: Study, original: Original, codec: str, rung: Rung) -> Encode:
    return Encode(
        condition=condition_name(codec, rung.level),
        stimulus=study.store(rung.frame),
        codec=codec,
        level=rung.level,
        target=rung.target,
        setting=rung.quality,
        bytes=rung.size,
        bpp=8 * rung.size / (original.width * original.height),
        encoder=rung.encoder,
    )


def _boost(study: Study, run: TaskRunner, on_progress: OnProgress) -> None:
    if not (waiting := sorted(readiness.unboosted(study))):
        return
    # Only AIC-3 waits for SciPy's filters.
    from noticeable.corpus.boost import boost_reference

    aic3 = study.settings.aic3
    boost = partial(boost_reference, zoom=aic3.zoom, amplification=aic3.amplification)
    tasks = ((reference, None, partial(boost, frames)) for reference, frames in _stored(study, waiting))
    for done, (reference, _, boosted) in enumerate(run(perform, tasks), start=1):
        stored = {condition: study.store(frame) for condition, frame in boosted.frames.items()}
        with study.database.transaction():
            for condition, stimulus in stored.items():
                facts = (stimulus, boosted.width, boosted.height, condition in boosted.flashing)
                row = (reference, condition, study.settings.boost_recipe, *facts)
                study.database.rows("REPLACE INTO boosted VALUES (?, ?, ?, ?, ?, ?, ?)", *row)
        on_progress("Boosting", done, len(waiting))


def _score(
    study: Study,
    references: Iterable[Framed],
    wanted: Mapping[str, Sequence[str]],
    run: TaskRunner,
    on_progress: OnProgress,
) -> None:
    """A task for each route of each reference, on the very pixels that the server sends."""
    parts = {reference: _by_route(metrics) for reference, metrics in wanted.items()}
    total = sum(map(len, parts.values()))
    score = partial(score_frames, viewing=study.settings.viewing.described())
    tasks = (
        (reference, None, partial(score, frames, metrics=metrics))
        for reference, frames in references
        for metrics in parts[reference]
    )
    for done, (reference, _, scores) in enumerate(run(perform, tasks), start=1):
        catalogue.add_scores(study, reference, scores)
        on_progress("Scoring", done, total)


def _by_route(metrics: Sequence[str]) -> list[list[str]]:
    routes = dict.fromkeys(get_metric(name).route for name in metrics)
    return [[name for name in metrics if get_metric(name).route == route] for route in routes]


def _stored(study: Study, references: Iterable[str]) -> Iterator[Framed]:
    return ((reference, _frames(study, reference, study.frame)) for reference in references)


def _frames(study: Study, reference: str, find: Callable[[str], Frame]) -> dict[str, Frame]:
    rows = study.database.rows(
        "SELECT condition, stimulus FROM conditions WHERE reference = ? AND same_as IS NULL", reference
    )
    return {condition: find(stimulus) for condition, stimulus in rows}
