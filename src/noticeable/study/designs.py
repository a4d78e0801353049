"""Keeping the stored batches of a fixed design in step with the study's images."""

import json
import random
from itertools import product

import pandas as pd

from noticeable.study import answers, catalogue
from noticeable.study.folder import Study
from noticeable.study.protocols import PROTOCOLS, Protocol
from noticeable.study.protocols.base import design_items
from noticeable.study.protocols.staircase import FEWEST_LEVELS
from noticeable.support.errors import InputError

# The protocol, the size and the items.
Design = tuple[str, int, str]


def lay_designs(study: Study) -> None:
    """Before the first answer, lay them afresh. After it, add batches for the references that have none."""
    database, settings = study.database, study.settings
    with database.transaction():
        conditions = catalogue.conditions_table(study)
        protocols = [_protocol(study, name, conditions) for name in settings.trial_protocols]
        protocols = [protocol for protocol in protocols if not protocol.encodes.empty]
        if not protocols:
            raise InputError(
                f"{study.folder}: every boosted image exceeds the flash thresholds. Ask plain triplets, "
                "or use milder levels."
            )
        if answers.holds_simulated(study) is None:
            _lay_afresh(study, protocols)
        else:
            for protocol in protocols:
                _drop_what_cannot_be_asked(study, protocol)
                uncovered = conditions[~conditions["reference"].isin(_covered(study, protocol))]
                _store(study, _designs(_protocol(study, protocol.name, uncovered)))
        for protocol, reference in product(protocols, set(conditions["reference"])):
            database.rows("INSERT OR IGNORE INTO covered VALUES (?, ?)", protocol.name, reference)
        if not (settings.is_adaptive or database.value("SELECT 1 FROM designs")):
            raise InputError(
                f"{study.folder}: no ladder has the {FEWEST_LEVELS} different levels that a staircase needs."
            )


def _protocol(study: Study, name: str, conditions: pd.DataFrame) -> Protocol:
    # One seed, so that every lab that runs these settings gets the same batches.
    return PROTOCOLS[name](study, conditions, random.Random(0))


def _designs(protocol: Protocol) -> list[Design]:
    laid = [] if protocol.encodes.empty else protocol.designs()
    return [(protocol.name, protocol.size_of(items), json.dumps(items)) for items in laid]


def _store(study: Study, designs: list[Design]) -> None:
    for design in designs:
        study.database.rows("INSERT INTO designs (protocol, size, items) VALUES (?, ?, ?)", *design)


def _lay_afresh(study: Study, protocols: list[Protocol]) -> None:
    """If nothing has changed, the trials that are on someone's screen stay valid."""
    database = study.database
    designs = [design for protocol in protocols for design in _designs(protocol)]
    stored = database.rows("SELECT protocol, size, items FROM designs ORDER BY design")
    opened = {row[0] for row in database.rows("SELECT protocol FROM batches WHERE stage = 'main'")}
    if designs != [*map(tuple, stored)] or not opened <= {protocol.name for protocol in protocols}:
        for table in ("batches", "designs", "covered"):
            database.rows(f"DELETE FROM {table}")
        _store(study, designs)
    for protocol in protocols:
        _drop_trials(study, protocol)


def _covered(study: Study, protocol: Protocol) -> set[str]:
    return {
        row[0]
        for row in study.database.rows("SELECT reference FROM covered WHERE protocol = ?", protocol.name)
    }


def _drop_what_cannot_be_asked(study: Study, protocol: Protocol) -> None:
    """A reference without answers may have been removed or made again, or an image found to flash."""
    covered = _covered(study, protocol)
    for (design,) in study.database.rows("SELECT design FROM designs WHERE protocol = ?", protocol.name):
        items = design_items(study, design)
        left = [item for item in items if item.reference in covered and protocol.can_show(*item[1:4])]
        if left != items:
            update = "UPDATE designs SET items = ?, size = ? WHERE design = ?"
            study.database.rows(update, json.dumps(left), len(left), design)
    _drop_trials(study, protocol)


def _drop_trials(study: Study, protocol: Protocol) -> None:
    waiting = study.database.rows(
        "SELECT number, reference, a, b FROM trials JOIN batches USING (batch) WHERE protocol = ? AND NOT "
        "trials.answered",
        protocol.name,
    )
    for number, *shown in waiting:
        if not protocol.can_show(*shown):
            study.database.rows("DELETE FROM trials WHERE number = ?", number)
