"""Copying a study that may be in use."""

import secrets
import shutil
from pathlib import Path

from noticeable.study import catalogue
from noticeable.study.folder import DATABASE_FILE, Study, stimulus_path
from noticeable.support.errors import InputError


def backup(study: str | Path, copy: str | Path) -> dict[str, object]:
    """Make `copy` a whole study, as it stood at one moment. It appears only when it is complete."""
    copy = Path(copy)
    with Study.open(study) as opened:
        if copy.exists() or copy.resolve().is_relative_to(opened.folder.resolve()):
            raise InputError(f"{copy}: it exists, or is inside the study. Name a new folder elsewhere.")
        partial = copy.with_name(f".{secrets.token_hex(8)}.partial")
        # The frames follow the copied database, and the report can be made again.
        apart = {"stimuli", opened.report_folder.name, *(DATABASE_FILE + end for end in ("", "-wal", "-shm"))}
        try:
            shutil.copytree(
                opened.folder,
                partial,
                ignore=lambda parent, _: apart if Path(parent) == opened.folder else (),
            )
            opened.database.rows("VACUUM INTO ?", str((partial / DATABASE_FILE).resolve()))
            with Study.open(partial) as copied:
                (partial / "stimuli").mkdir()
                for stimulus in catalogue.stimuli(copied):
                    shutil.copy2(opened.stimulus_file(stimulus), partial / stimulus_path(stimulus))
                answers = copied.database.value("SELECT count(*) FROM answers")
            partial.rename(copy)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return {"copy": str(copy), "answers": answers}
