"""What changed between two files of recipes, or two JND profiles."""

import math
from dataclasses import dataclass
from pathlib import Path

from noticeable.calibration.documents import RECIPES_FORMAT, Document, read_document, require_readable
from noticeable.calibration.profile import ALL, LANDMARKS, Profile, profile_of, shown_category
from noticeable.support.errors import InputError

TOLERANCE = 0.05

Fact = float | str | bool
# By class or category, then key.
Facts = dict[tuple[str, str], Fact]


@dataclass(frozen=True)
class Change:
    group: str
    key: str
    old: Fact | None
    new: Fact | None
    change: str


def changes(old: Path, new: Path) -> list[Change]:
    """Numbers that moved by more than 5% of the old one, labels that flipped, and keys that came or went."""
    documents = {path: read_document(path) for path in (old, new)}
    if ("recipes" in documents[old]) != ("recipes" in documents[new]):
        raise InputError(
            f"{old} and {new}: one holds recipes and the other a profile. Compare two of a kind."
        )
    before, after = (
        _recipe_facts(documents[path], path)
        if "recipes" in documents[path]
        else _profile_facts(profile_of(documents[path], str(path)))
        for path in (old, new)
    )
    return [
        Change(*name, before.get(name), after.get(name), change)
        for name in sorted(before.keys() | after.keys())
        if (change := _change(before.get(name), after.get(name)))
    ]


def _change(old: Fact | None, new: Fact | None) -> str | None:
    if old is None or new is None:
        return "added" if old is None else "removed"
    if not (isinstance(old, float) and isinstance(new, float)):
        return None if (type(old), old) == (type(new), new) else "flipped"
    if old == 0:
        return "moved from zero" if new else None
    # Rounded, since 2.0 to 2.1 is a shade over 5% in binary.
    moved = round((new - old) / abs(old), 9)
    return f"{moved:+.1%}" if abs(moved) > TOLERANCE else None


def _recipe_facts(document: Document, path: Path) -> Facts:
    """All that a class holds but its provenance, which vmaf-tune does not act on."""
    recipes, metadata = document["recipes"], document.get("metadata")
    if isinstance(metadata, dict):
        require_readable(metadata.get("schema_version", RECIPES_FORMAT), RECIPES_FORMAT, path)
    if not isinstance(recipes, dict) or not all(isinstance(one, dict) for one in recipes.values()):
        raise InputError(f"{path}: `recipes` must map each class to its keys. Calibrate it again.")
    facts: Facts = {}
    for name, recipe in recipes.items():
        for key, value in recipe.items():
            if key.startswith("_"):
                continue
            if not isinstance(value, str | int | float) or (
                isinstance(value, float) and not math.isfinite(value)
            ):
                raise InputError(f"{path}: {key} of {name} is {value!r}. Make it a number or a label.")
            facts[name, key] = value if isinstance(value, str | bool) else float(value)
    return facts


def _profile_facts(profile: Profile) -> Facts:
    setting = {"simulated": profile.simulated, "hdr": profile.hdr, "viewing": profile.viewing}
    facts: Facts = {(ALL, key): value for key, value in setting.items() if value is not None}
    facts[ALL, "preferred metric"] = profile.metrics[0]
    for metric, category, mapped in profile.entries():
        group = shown_category(category)
        facts[group, f"{metric} verdict"] = mapped.verdict
        for jnd in LANDMARKS if mapped.points else ():
            if (score := profile.curve(metric, category).score(jnd).value) is not None:
                facts[group, f"{metric} at {jnd:g} JND"] = score
    return facts
