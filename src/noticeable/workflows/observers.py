"""Inviting, listing and erasing a study's observers."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from noticeable.study import catalogue, observers
from noticeable.study.folder import Study
from noticeable.study.grading import graded_batches
from noticeable.support.errors import InputError

_MOST_LINKS = 100_000


def invite(
    study: str | Path, count: int, *, laboratory: str | None = None, address: str = "http://127.0.0.1:8765"
) -> pd.DataFrame:
    """Make `count` personal links, which resume on any device. The study's `server.address` goes first."""
    if not 1 <= count <= _MOST_LINKS:
        raise InputError(f"the number of links must be from 1 to {_MOST_LINKS:,}, not {count}.")
    with Study.open(study) as opened:
        if not opened.settings.is_crowd:
            raise InputError(f"{study}: a solo study has one observer. Prepare it with --mode crowd.")
        site = opened.settings.server.address or address.rstrip("/")
        invited = observers.invite(opened, count, laboratory)
        links = [f"{site}/#link={opened.keys.link_token(observer)}" for observer in invited]
    return pd.DataFrame({"observer": invited, "laboratory": laboratory, "link": links})


def list_observers(study: str | Path, names: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each observer, or for those `names`: ids, links, completion codes or a platform's ids."""
    with Study.open(study) as opened, opened.database.transaction(write=False):
        table = opened.database.table(
            """SELECT observer, laboratory, total(answered * (stage = 'main')) AS answers,
                      total(stage = 'main' AND state IN ('kept', 'dropped')) AS batches,
                      total(stage = 'main' AND state = 'kept') AS kept,
                      total(stage = 'qualifier' AND state = 'kept') AS qualified,
                      total(stage = 'main' AND state = 'failed') AS stopped, ending, simulated
               FROM observers LEFT JOIN batches USING (observer) GROUP BY observer ORDER BY observers.rowid"""
        ).astype(
            dict.fromkeys(["answers", "batches", "kept"], int)
            | dict.fromkeys(["qualified", "stopped", "simulated"], bool)
        )
        grades = (
            graded_batches(opened, catalogue.conditions_table(opened))
            .groupby("observer")["grade"]
            .agg(" ".join)
        )
        table["grades"] = table["observer"].map(grades)
        if opened.settings.is_crowd:
            told = zip(table["observer"], table["ending"], strict=True)
            table["completion_code"] = [observers.code_for(opened, *one) for one in told]
        if not names:
            return table
        found = pd.DataFrame(
            {"asked_for": names, "observer": [observers.find(opened, name) for name in names]}
        )
    return found.merge(table)


def erase(study: str | Path, observer: str) -> dict[str, object]:
    """Remove one observer and all their answers for good. The report goes too, since it holds those."""
    with Study.open(study) as opened:
        found = observers.find(opened, observer)
        for file in (*opened.report_folder.glob("*.[tc]sv"), *opened.report_folder.glob("index.html")):
            file.unlink()
        return {"observer": found, "answers_erased": observers.erase(opened, found)}
