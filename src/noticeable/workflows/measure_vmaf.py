"""VMAF for the rows of a corpus that name a clip and its original."""

import json
import logging
from contextlib import suppress
from os.path import isfile, join
from pathlib import Path

import pandas as pd

from noticeable.support.errors import InputError
from noticeable.support.extras import VIDEO
from noticeable.support.parallel import available_cores
from noticeable.support.progress import OnProgress

# A `source` is often a mere name. Only one that ends as a file does is looked for.
_FILE_NAME = r"\.[A-Za-z0-9]{2,4}$"
_LOG = logging.getLogger(__name__)


class VmafMeter:
    """Each score is added to the `journal` at once, so an interrupted run goes on where it stopped."""

    def __init__(self, folder: Path | None, journal: Path | None, on_progress: OnProgress) -> None:
        self._folder = folder
        self._journal = journal
        self._on_progress = on_progress
        self._known: dict[tuple[str, str], float] = {}

    def __call__(self, table: Path, rows: pd.DataFrame) -> pd.Series:
        """Each row's VMAF, or why it has none. Paths start at the table's folder, unless one was given."""
        folder = self._folder or table.parent
        rows = rows[rows["source"].str.contains(_FILE_NAME)]
        # A million names may be tried, and `Path` takes five times as long.
        present = [name for name in rows["source"].unique() if isfile(join(folder, name))]  # noqa: PTH113, PTH118
        missing = f"its original is not in {folder}; name the clips' folder with --clips"
        found = pd.Series([missing] * len(rows), rows.index, dtype=object)
        rows = rows[rows["source"].isin(present)]
        if len(rows):
            self._read_journal()
        for done, (line, clip, original) in enumerate(rows.itertuples(), start=1):
            found.at[line] = self._vmaf(folder / original, folder / clip)
            self._on_progress("Measuring VMAF", done, len(rows))
        return found

    def _vmaf(self, original: Path, clip: Path) -> float | str:
        if not isfile(clip):  # noqa: PTH113
            return "its clip is not found"
        key = _identity(original), _identity(clip)
        if key not in self._known:
            VIDEO.require(f"measuring the VMAF of {clip}")
            try:
                self._known[key] = _score(original, clip)
            except InputError as error:
                _LOG.warning("%s", error)
                return "its clip cannot be scored"
            self._record(key)
        return self._known[key]

    def _read_journal(self) -> None:
        if self._journal and self._journal.exists():
            for line in self._journal.read_bytes().splitlines():
                # A kill may have torn a line. Its clip is measured again.
                with suppress(ValueError, KeyError, TypeError):
                    entry = json.loads(line)
                    self._known[entry["original"], entry["clip"]] = float(entry["vmaf"])

    def _record(self, key: tuple[str, str]) -> None:
        if self._journal:
            self._journal.parent.mkdir(parents=True, exist_ok=True)
            with self._journal.open("a", encoding="utf-8") as file:
                # The line break comes first, to close a torn line.
                file.write("\n" + json.dumps({"original": key[0], "clip": key[1], "vmaf": self._known[key]}))


def _score(original: Path, clip: Path) -> float:
    from noticeable.metrics.vmaf.clips import is_clip, score_clip
    from noticeable.workflows.score import clip_metrics

    metric = clip_metrics(original)[0] if is_clip(original) else "vmaf"
    return score_clip(original, clip, metric=metric, threads=available_cores())


def _identity(path: Path) -> str:
    """Changes when the file does. Hashing hours of video would make resuming slow."""
    status = path.stat()
    return f"{path.resolve()} ({status.st_size} bytes, modified {status.st_mtime_ns})"
