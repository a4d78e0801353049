"""Who the observers are: admitting, inviting and erasing them. Nothing here holds a name or an address."""

import re
import secrets
import time

from noticeable.study.assignment import Ending
from noticeable.study.display_check import require_hdr_display
from noticeable.study.folder import Study
from noticeable.study.observations import Arrival, Seating
from noticeable.study.records import NotFoundError, RefusedError, Session
from noticeable.support.errors import InputError

# Few enough to read out, and enough that two observers never share one.
_ID_LENGTH = 12


def admit(study: Study, arrival: Arrival, fresh_id: str) -> str:
    """The arriving observer, who is added if they are new."""
    database, settings = study.database, study.settings
    if settings.images.is_hdr and not arrival.simulated:
        require_hdr_display(study, arrival)
    if not settings.is_crowd:
        observer = "simulated" if arrival.simulated else "solo"
        database.rows(
            "INSERT OR IGNORE INTO observers (observer, simulated) VALUES (?, ?)", observer, arrival.simulated
        )
        return observer
    if not (arrival.consent or arrival.simulated):
        raise RefusedError('This study needs the observer\'s consent: send "consent": true.')
    if re.search(r"\{\{|\$\{", arrival.participant or ""):
        raise RefusedError(
            "This link has a placeholder for your id. Please open it from the platform's own page."
        )
    participant = study.keys.participant_hash(arrival.participant) if arrival.participant else None
    if arrival.link is not None:
        observer = _linked(study, arrival.link)
    elif not (settings.crowd.open_link or arrival.simulated):
        raise RefusedError("This study is by invitation. Please use your personal link.")
    else:
        observer = database.value("SELECT observer FROM observers WHERE participant = ?", participant)
    if observer is None:
        observer = fresh_id[:_ID_LENGTH]
        database.insert(
            "observers", {"observer": observer, "participant": participant, "simulated": arrival.simulated}
        )
    if database.value("SELECT simulated FROM observers WHERE observer = ?", observer) != arrival.simulated:
        raise RefusedError("A simulated observer and a person cannot be the same.")
    database.rows(
        "UPDATE observers SET consented_at = coalesce(consented_at, ?) WHERE observer = ?",
        time.time(),
        observer,
    )
    return str(observer)


def store_session(study: Study, session: Session, seating: Seating) -> None:
    row = {"session": session.session, "observer": session.observer, "flicker": session.flicker}
    viewing = seating.model_dump_json(exclude_none=True)
    study.database.insert("sessions", row | {"started_at": time.time(), "viewing": viewing})


def session(study: Study, session_id: str) -> Session:
    rows = study.database.rows(
        "SELECT observer, flicker, simulated, paused FROM sessions JOIN observers USING (observer) WHERE "
        "session = ?",
        session_id,
    )
    if not rows:
        raise NotFoundError("This study has no such session.")
    return Session(session_id, rows[0][0], *map(bool, rows[0][1:]))


def accepts_flicker(study: Study, observer: str, arrival: Arrival) -> bool:
    """Someone who stopped it gets no more unless they ask."""
    last = "SELECT flicker FROM sessions WHERE observer = ? ORDER BY number DESC LIMIT 1"
    return study.database.value(last, observer) != 0 if arrival.flicker is None else arrival.flicker


def note_ending(study: Study, observer: str, ending: Ending) -> None:
    """Someone who was given their completion code stays complete, even if they later do more."""
    study.database.rows(
        """UPDATE observers SET ending = ?1
           WHERE observer = ?2 AND coalesce(ending, '') NOT IN (?1, 'complete')""",
        ending,
        observer,
    )


def code_for(study: Study, observer: str, ending: Ending | None) -> str | None:
    """What a member of a crowd takes back to their platform."""
    crowd = study.settings.crowd
    if ending == "complete":
        return crowd.completion_code or study.keys.completion_code(observer)
    return crowd.early_exit_code if ending in ("unqualified", "stopped") and crowd.early_exit_code else None


def invite(study: Study, count: int, laboratory: str | None) -> list[str]:
    """Add that many observers, who have only their personal links."""
    invited = [secrets.token_hex(_ID_LENGTH // 2) for _ in range(count)]
    with study.database.transaction():
        for observer in invited:
            study.database.insert(
                "observers", {"observer": observer, "laboratory": laboratory, "simulated": False}
            )
    return invited


def find(study: Study, name: str) -> str:
    """The observer with this id, personal link, crowd platform's id or completion code."""
    name, hashed = name.strip(), study.keys.participant_hash(name)
    for observer, participant in study.database.rows("SELECT observer, participant FROM observers"):
        own = (observer, study.keys.completion_code(observer))
        if participant == hashed or name in own or study.keys.link_token(observer) in name:
            return str(observer)
    raise InputError(
        f"{study.folder}: it has no observer {name!r}. Give their id from `noticeable observers`, their "
        "link, "
        "their completion code, or their id on Prolific or MTurk."
    )


def erase(study: Study, observer: str) -> int:
    """Remove all trace of an observer from the database's files, and give the number of their answers."""
    database = study.database
    database.rows("PRAGMA secure_delete = ON")
    with database.transaction():
        erased = database.rows(
            """DELETE FROM answers WHERE trial IN (
                   SELECT trial FROM trials JOIN batches USING (batch) WHERE observer = ?
               ) RETURNING 1""",
            observer,
        )
        database.rows("DELETE FROM observers WHERE observer = ?", observer)
    # Earlier writes leave copies in free pages and in the log.
    database.rows("VACUUM")
    if database.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise InputError(
            f"{study.folder}: the observer is erased, but the log is in use. Restart the server."
        )
    return len(erased)


def _linked(study: Study, token: str) -> str:
    observer, _, signature = token.partition(".")
    known = study.database.value("SELECT 1 FROM observers WHERE observer = ?", observer)
    if not (study.keys.verify(signature, "link", observer) and known):
        raise RefusedError("This link is not valid for this study. Check that it was copied whole.")
    return observer
