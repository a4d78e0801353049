"""The report of a study that is being served."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd

from noticeable.study import answers
from noticeable.study.folder import SETTINGS_FILE, Study
from noticeable.support.errors import InputError


class LiveReport:
    """Made on request, and in a process of its own, so that no observer waits for it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._writing = threading.Lock()
        self._written_at: object = None
        self.validation: pd.DataFrame | None = None

    def folder(self) -> Path:
        study = self._study
        with self._writing:
            revision = answers.revision(study), (study.folder / SETTINGS_FILE).stat().st_mtime_ns
            if revision != self._written_at or not (study.report_folder / "index.html").exists():
                command = [
                    sys.executable,
                    "-P",
                    "-m",
                    "noticeable",
                    "report",
                    "--json",
                    str(study.folder.resolve()),
                ]
                done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
                if done.returncode:
                    raise InputError(
                        f"The report could not be made. {done.stderr.strip().rpartition(chr(10))[2]}"
                    )
                rows = json.loads(done.stdout)
                self.validation, self._written_at = pd.DataFrame(rows) if rows else None, revision
        return study.report_folder
