"""How far a study's questions are covered, and by whom. SQLite does the counting, so it is quick."""

import pandas as pd

from noticeable.study import catalogue
from noticeable.study.folder import Study
from noticeable.study.grading import Grader
from noticeable.study.progress import references_per_category
from noticeable.study.records import Batch


def category_coverage(study: Study) -> pd.DataFrame:
    """By category: its `references`, and its `answered` and `planned` trials."""
    settings, references = study.settings, references_per_category(study)
    answered = study.database.rows(
        """SELECT category, sum(answers) FROM (
               SELECT reference, count(*) AS answers FROM responses
               WHERE NOT superseded
               AND batch IN (SELECT batch FROM batches WHERE stage = 'main' AND state IN ('open', 'kept'))
               GROUP BY reference
           ) JOIN listed USING (reference) GROUP BY category"""
    )
    table = pd.DataFrame({"references": references}, dtype=int)
    table["answered"] = table.index.map(dict(map(tuple, answered))).fillna(0).astype(int)
    if settings.is_adaptive:
        each = settings.questions.answers_per_reference * len(settings.trial_protocols)
        return table.assign(planned=each * table["references"])
    # A staircase's size is an estimate, which its ladder's items share.
    shares = study.database.table(
        """WITH sized AS MATERIALIZED (
               SELECT protocol, items, 1.0 * size / json_array_length(items) AS share FROM designs
           )
           SELECT category, protocol, total(share) AS trials FROM sized, json_each(items)
           JOIN listed ON reference = json_extract(value, '$[1]') GROUP BY category, protocol"""
    )
    trials = shares[shares["protocol"].isin(settings.trial_protocols)].groupby("category")["trials"].sum()
    return table.assign(
        planned=(settings.questions.quota * trials.reindex(table.index).fillna(0)).round().astype(int)
    )


def design_coverage(study: Study) -> pd.DataFrame:
    """Each batch of a fixed design: how often it was `kept`, is `open`, and was `dropped`."""
    table = study.database.table(
        """SELECT design, designs.protocol, designs.size, json_extract(items, '$[0][1]') AS reference,
                  json_extract(items, '$[0][2]') AS condition, count(iif(state = 'kept', 1, NULL)) AS kept,
                  count(iif(state = 'open', 1, NULL)) AS open,
                  count(iif(state IN ('dropped', 'failed'), 1, NULL)) AS dropped
           FROM designs LEFT JOIN batches USING (design) WHERE designs.size GROUP BY design"""
    )
    return table[table["protocol"].isin(study.settings.trial_protocols)]


def observer_activity(study: Study) -> pd.DataFrame:
    """Everyone who has come, the latest first."""
    return study.database.table(
        """SELECT observer,
                  coalesce(laboratory, (SELECT json_extract(viewing, '$.laboratory') FROM sessions
                                        WHERE sessions.observer = observers.observer ORDER BY number DESC),
                           '') AS laboratory,
                  sum(answered * (stage = 'main')) AS answers,
                  CASE WHEN max(stage = 'main' AND state = 'failed') THEN 'stopped on traps'
                       WHEN max(stage = 'main' AND state = 'open') THEN 'in a batch'
                       WHEN max(stage = 'main') THEN 'finished a batch'
                       WHEN max(state = 'open') OR NOT max(state = 'failed') THEN 'starting'
                       ELSE 'failed the qualifier' END AS status,
                  max(active_at) AS active_at
           FROM observers JOIN batches USING (observer) GROUP BY observer ORDER BY active_at DESC"""
    )


class Gradebook:
    """The grades of the batches that have ended. Each is worked out once, as it no longer changes."""

    def __init__(self) -> None:
        self._known: dict[Batch, tuple[str, str, float, str]] = {}

    def grades(self, study: Study) -> pd.DataFrame:
        rows = study.database.rows(
            "SELECT * FROM batches WHERE stage = 'main' AND state != 'open' AND answered"
        )
        ended, columns = [Batch(*row) for row in rows], ["observer", "grade", "weight", "reason"]
        if new := [batch for batch in ended if batch not in self._known]:
            grader = Grader(study, catalogue.conditions_table(study))
            for batch, grade in zip(new, map(grader.grade, new), strict=True):
                self._known[batch] = (batch.observer, grade.grade, grade.weight, grade.reason)
        return pd.DataFrame([self._known[batch] for batch in ended], columns=columns)
