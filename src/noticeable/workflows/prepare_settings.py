"""From `prepare`'s options, its source and any `study.toml` to the study's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from noticeable.corpus.supplied import our_equivalent
from noticeable.imaging.viewing import Viewing
from noticeable.metrics.registry import ALL, METRICS, get_metric, is_higher_better
from noticeable.study.folder import SETTINGS_FILE, is_study
from noticeable.study.settings.file import read_values
from noticeable.study.settings.model import Kind, Settings
from noticeable.support.errors import InputError
from noticeable.workflows.prepare_sources import Corpus, prevailing_range

_OPTIONS = "the options"


@dataclass(frozen=True)
class Options:
    protocol: str | None
    mode: str | None
    metrics: Mapping[str, str]
    """Each one's direction, or "" where none was given."""
    factors: Mapping[str, float]
    crop: tuple[int, int] | None
    levels: tuple[str, Sequence[float]] | None
    viewing: Viewing | None
    luminance_scale: float | None


def stored_values(folder: Path) -> dict[str, Any]:
    """What `study.toml` says, if there is one."""
    return read_values(folder / SETTINGS_FILE) if is_study(folder) else {}


def settings_for(folder: Path, stored: dict[str, Any], options: Options, corpus: Corpus) -> Settings:
    if not is_study(folder) and (folder.is_file() or any(folder.glob("[!.]*"))):
        raise InputError(
            f"{folder}: exists and has no {SETTINGS_FILE}. Give a new or empty folder for the study."
        )
    origin, score_columns = str(folder / SETTINGS_FILE), corpus.score_columns
    stored = {"title": corpus.title} | stored
    if "range" not in Kind.of(stored, origin).images.model_fields_set:
        stored["images"] = stored.get("images", {}) | {"range": prevailing_range(corpus)}
    before = Settings.completed(stored, origin)
    kind = {key: value for key in ("protocol", "mode") if (value := getattr(options, key))}
    changed = any(getattr(before, key) != value for key, value in kind.items())
    values = Settings.completed(
        (_without_defaults(stored, before) if changed else stored) | kind, _OPTIONS
    ).model_dump()

    if "metrics" not in stored and (options.metrics or score_columns):
        # A new study of supplied scores validates those, and an HDR one just what was named.
        values["metrics"] = [] if score_columns or values["metrics"] == [ALL] else values["metrics"]
    _add_metrics(values, options, score_columns, adopt="metrics" not in stored and not options.metrics)
    if score_columns is not None and (options.crop or options.levels):
        raise InputError("a manifest's encodes are shown whole, as they are. Leave out --crop and --levels.")
    values["images"] |= {"crop": options.crop} if options.crop else {}
    if options.luminance_scale is not None:
        values["images"]["luminance_scale"] = options.luminance_scale
    if options.viewing:
        values["viewing"] = vars(options.viewing)
    if options.levels:
        by, targets = options.levels
        values["levels"] = {
            "by": by,
            "codecs": {codec: list(targets) for codec in values["levels"]["codecs"]},
        }
    settings = Settings.checked(values, _OPTIONS)
    for name in settings.computed_metrics:
        get_metric(name).require_installed()
    return settings


def _without_defaults(stored: dict[str, Any], before: Settings) -> dict[str, Any]:
    """What the researcher chose, and not what only came with the earlier protocol and mode."""
    defaults, chosen = before.defaults(), dict(stored)
    if chosen.get("levels") == defaults["levels"]:
        del chosen["levels"]
    questions = chosen.get("questions", {}).items()
    return chosen | {
        "questions": {key: value for key, value in questions if defaults["questions"].get(key) != value}
    }


def _add_metrics(
    values: dict[str, Any], options: Options, score_columns: Sequence[str] | None, *, adopt: bool
) -> None:
    """A name that the manifest has a column for is supplied. With `adopt`, all such that we know are."""
    supplied, columns = values["supplied"], score_columns or ()
    named = dict.fromkeys(columns if adopt else (), "") | dict(options.metrics)
    for name, way in (dict.fromkeys(values["metrics"], "") | named).items():
        if score_columns is None and (way or name in supplied):
            if name in METRICS and name not in supplied and way == _direction(name):
                continue
            raise InputError(f"{name} would be a column of scores, and a folder has none. Give a manifest.")
        if name in supplied:
            supplied[name] |= {"better": way} if way else {}
        elif name in columns:
            better = _direction(name, way)
            equivalent = our_equivalent(name, hdr=values["images"]["range"] == "hdr")
            supplied[name] = {"better": better, "check_against": equivalent}
    values["metrics"] = [*dict.fromkeys([*values["metrics"], *named, *supplied])]
    for name, factor in options.factors.items():
        if name not in supplied:
            raise InputError(f"--factor {name}: that is not a supplied metric. Declare it with --metric.")
        supplied[name]["factor"] = factor


def _direction(name: str, way: str = "") -> str:
    return "higher" if is_higher_better(name, way, "--metric") else "lower"
