"""Keeping the stored batches of a fixed design in step with the study's images."""

import json
import random

from noticeable.study import answers, catalogue
from noticeable.study.folder import Study
from noticeable.study.protocols import PROTOCOLS
from noticeable.study.protocols.base import design_items
from noticeable.support.errors import InputError


def lay_designs(study: Study) -> None:
    """Before the first answer, lay them afresh. After it, only add batches for references that have none."""
    database = study.database
    with database.transaction():
        conditions = catalogue.conditions_table(study)
        stored = [
            tuple(row) for row in database.rows("SELECT protocol, size, items FROM designs ORDER BY design")
        ]
        begun = answers.holds_simulated(study) is not None
        if begun:
            _drop_what_is_gone(study, set(zip(conditions["reference"], conditions["condition"], strict=True)))
        designs = []
        askable = False
        for name in study.settings.trial_protocols:
            # One seed, so that every lab that runs these settings gets the same batches.
            protocol = PROTOCOLS[name](study, conditions, random.Random(0))
            askable = askable or not protocol.encodes.empty
            if begun:
                uncovered = conditions[~conditions["reference"].isin(_covered(study, name))]
                protocol = PROTOCOLS[name](study, uncovered, random.Random(0))
            if not protocol.encodes.empty:
                designs += [(name, protocol.size_of(one), json.dumps(one)) for one in protocol.designs()]
        if not askable:
            raise InputError(
                f"{study.folder}: every boosted image exceeds the flash thresholds. Ask plain triplets, "
                "or use milder levels."
            )
        if not begun:
            if designs == stored and not _has_other_batches(study):
                return
            database.rows("DELETE FROM batches")
            database.rows("DELETE FROM designs")
        for design in designs:
            database.rows("INSERT INTO designs (protocol, size, items) VALUES (?, ?, ?)", *design)


def _has_other_batches(study: Study) -> bool:
    """Whether batches were opened under other settings."""
    rows = study.database.rows("SELECT DISTINCT protocol FROM batches WHERE stage = 'main'")
    return not {row[0] for row in rows} <= set(study.settings.trial_protocols)


def _covered(study: Study, protocol: str) -> set[str]:
    rows = study.database.rows("SELECT design FROM designs WHERE protocol = ?", protocol)
    return {item.reference for row in rows for item in design_items(study, row[0])}


def _drop_what_is_gone(study: Study, held: set[tuple[str, str]]) -> None:
    """A reference without answers may have been removed or made again. If it is back, it is laid anew."""
    designs = {
        row[0]: design_items(study, row[0]) for row in study.database.rows("SELECT design FROM designs")
    }
    changed = {
        item.reference
        for items in designs.values()
        for item in items
        if not {(item.reference, item.a), (item.reference, item.b or item.a)} <= held
    }
    for design, items in designs.items():
        if len(left := [item for item in items if item.reference not in changed]) < len(items):
            study.database.rows(
                "UPDATE designs SET items = ?, size = ? WHERE design = ?", json.dumps(left), len(left), design
            )
