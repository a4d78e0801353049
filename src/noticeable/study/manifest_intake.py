"""Bringing a study's references, and their supplied scores, in line with a manifest."""

import random
from collections.abc import Iterator
from dataclasses import fields

import pandas as pd

from noticeable.corpus.folder import UNCATEGORISED
from noticeable.corpus.ready_made import digest_of, fetch_row, read_reference
from noticeable.corpus.review import GUIDE, GUIDE_METRIC
from noticeable.corpus.supplied import check_ranks
from noticeable.study import catalogue
from noticeable.study.catalogue import Encode, Original
from noticeable.study.encoding import add_scores
from noticeable.study.folder import Study
from noticeable.study.intake import remove_missing, remove_twins
from noticeable.support.cluster import TaskRunner
from noticeable.support.errors import InputError
from noticeable.support.fetch import DOWNLOADS_AT_ONCE, is_address
from noticeable.support.parallel import run_tasks
from noticeable.support.progress import OnProgress
from noticeable.tables.names import KEY, ORIGINAL

_MOST_FAULTS_NAMED = 10
# A metric that the study does not compute anyway is checked on this many references.
_SPOT_CHECKED = 8


def take_in_manifest(study: Study, rows: pd.DataFrame, on_progress: OnProgress) -> list[str]:
    """A study that lacked some of the encodes would validate something else, so any fault is an error.

    What could be read is stored first, and a second run does only the rest.
    """
    stored, answered = catalogue.originals(study), catalogue.answered_references(study)
    faults = _download(rows, on_progress)
    groups = [(str(name), group) for name, group in rows.groupby("reference") if name not in faults]

    def take(item: tuple[str, pd.DataFrame]) -> tuple[str, str | None]:
        reference, group = item
        try:
            _take_reference(study, reference, group, stored.get(reference), reference in answered)
        except InputError as error:
            return reference, str(error)
        return reference, None

    for done, (reference, fault) in enumerate(run_tasks(take, groups), start=1):
        on_progress("Reading", done, len(groups))
        faults |= {reference: fault} if fault else {}
    if faults:
        named = [faults[name] for name in sorted(faults)[:_MOST_FAULTS_NAMED]]
        heading = f"{len(faults)} of the manifest's {rows['reference'].nunique()} references cannot be used."
        raise InputError("\n".join([f"{heading} Correct or remove their rows, and prepare again.", *named]))
    notes = remove_missing(study, listed=set(rows["reference"]), usable=set(rows["reference"]))
    for twin, first in remove_twins(study).items():
        raise InputError(
            f"{twin} and {first} have the same original, and would pass for independent references. "
            "List their encodes under one of them."
        )
    return sorted(notes)


def _download(rows: pd.DataFrame, on_progress: OnProgress) -> dict[str, str]:
    """Fill the cache, many files at a time, and give a fault of each reference that has one."""
    remote = rows.loc[rows["path"].map(is_address), ["reference", "path", "sha256"]].to_numpy().tolist()

    def download(row: list[str]) -> dict[str, str]:
        try:
            fetch_row(row[1], row[2])
        except InputError as error:
            return {row[0]: str(error)}
        return {}

    faults: dict[str, str] = {}
    for done, fault in enumerate(run_tasks(download, remote, threads=DOWNLOADS_AT_ONCE), start=1):
        on_progress("Downloading", done, len(remote))
        faults |= fault
    return faults


def _take_reference(
    study: Study, reference: str, rows: pd.DataFrame, stored: Original | None, has_answers: bool
) -> None:
    digest = digest_of(rows)
    if stored and stored.source_sha256 == digest and stored.follows(study):
        return
    if has_answers:
        raise InputError(
            f"{reference}: its files or rows changed after it was judged. Restore them, or give the new ones "
            "another reference."
        )
    made = read_reference(rows, study.settings.images)
    stimuli = {condition: study.store(frame) for condition, frame in made.frames.items()}
    original = Original(
        reference=reference,
        category=str(rows["category"].fillna(UNCATEGORISED).iloc[0]),
        source=None,
        source_sha256=digest,
        recipe=study.settings.recipe(reference, ready_made=True),
        stimulus=stimuli[ORIGINAL],
        crop_left=0,
        crop_top=0,
        width=made.width,
        height=made.height,
        luminance_scale=made.luminance_scale,
    )
    encodes = made.encodes.assign(
        stimulus=made.encodes["condition"].map(stimuli), bytes=made.encodes["bytes"].round()
    )
    encodes = encodes.sort_values(["level", "condition"]).reindex(
        columns=[one.name for one in fields(Encode)]
    )
    cells = encodes.astype(object).where(encodes.notna(), None).to_numpy()
    with study.database.transaction():
        catalogue.put_original(study, original)
        catalogue.add_encodes(study, original, [Encode(*row) for row in cells])


def take_in_scores(
    study: Study, rows: pd.DataFrame, scores: pd.DataFrame, run: TaskRunner, on_progress: OnProgress
) -> list[str]:
    """Store the manifest's scores, once those that we can compute too have passed the check by rank."""
    held = study.database.table("SELECT reference, condition FROM conditions")
    given = scores.set_axis(pd.MultiIndex.from_frame(rows[KEY])).reindex(pd.MultiIndex.from_frame(held))
    given = given[given.index.isin(pd.MultiIndex.from_frame(rows[KEY]))]
    notes = list(_spot_check(study, given, run, on_progress))
    catalogue.put_supplied_scores(study, given)
    return notes


def _spot_check(study: Study, given: pd.DataFrame, run: TaskRunner, on_progress: OnProgress) -> Iterator[str]:
    encodes = given[given.index.get_level_values("condition") != ORIGINAL]
    references = sorted(encodes.index.unique("reference"))
    sample = random.Random(0).sample(references, min(len(references), _SPOT_CHECKED))
    for column, declared in study.settings.supplied.items():
        if encodes[column].isna().all():
            raise InputError(f"the manifest's `{column}` has no score for any encode.")
        if not (metric := declared.check_against):
            continue
        scored = catalogue.scores_table(study, supplied=False).reindex(columns=[metric]).dropna()
        lacking = set(sample) - set(scored.index.unique("reference"))
        add_scores(study, {reference: [metric] for reference in sorted(lacking)}, run, on_progress)
        ours = catalogue.scores_table(study, supplied=False).reindex(encodes.index)
        table = pd.DataFrame({"theirs": encodes[column], "ours": ours[metric], GUIDE: ours[GUIDE_METRIC]})
        yield check_ranks(table.reset_index(), column, declared)
