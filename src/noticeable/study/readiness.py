"""Whether a study's images, scores and answers still agree with its settings."""

import json

from noticeable.corpus.review import upside_down_codecs
from noticeable.metrics.registry import ALL
from noticeable.study import catalogue
from noticeable.study.folder import SETTINGS_FILE, Study
from noticeable.support.errors import InputError
from noticeable.tables.names import KEY, ORIGINAL


def require_same_meaning(study: Study) -> None:
    """Refuse settings under which the answers so far would say something else."""
    stored = study.database.value("SELECT meaning FROM first_settings WHERE EXISTS (SELECT 1 FROM answers)")
    for key, then in json.loads(stored or "{}").items():
        if (now := study.settings.meaning.get(key)) != then:
            raise InputError(
                f"{study.folder}: its answers were given with {key} = {json.dumps(then)}, not "
                f"{json.dumps(now)}. Keep that in {SETTINGS_FILE}, or prepare a new study folder."
            )


def require_prepared(study: Study) -> None:
    """Refuse a study that `prepare` has not finished, or whose settings have moved on since."""
    require_same_meaning(study)
    settings, stored = study.settings, catalogue.originals(study)
    again = f"Run `noticeable prepare SOURCE {study.folder}` again."
    if not all(original.follows(study) for original in stored.values()):
        raise InputError(
            f"{study.folder / SETTINGS_FILE}: [images] or [levels] changed after the images were made. "
            f"Change them back, or: {again}"
        )
    if not stored or stored.keys() - catalogue.encoded_references(study):
        raise InputError(f"{study.folder}: not every image has been encoded. {again}")
    table = catalogue.conditions_table(study)
    encodes = table[table["condition"] != ORIGINAL]
    if encodes.empty:
        raise InputError(
            f"{study.folder}: every encode is lossless, so there is nothing to judge. "
            "Use images with more detail, or lower [levels]."
        )
    lacking = [ALL] if ALL in settings.metrics else next(iter(unscored(study).values()), [])
    if lacking:
        raise InputError(f"{study.folder}: not every image has its {lacking[0]} score. {again}")
    conditions = study.database.value("SELECT count(*) FROM conditions")
    passed = "SELECT count(*) FROM scores WHERE supplied AND metric = ? AND basis = ?"
    for name, declared in settings.supplied.items():
        if study.database.value(passed, name, declared.check) < conditions:
            raise InputError(
                f"{study.folder}: not every image has a {name} score that passed its check. {again}"
            )
    # Scales, traps and screening all take level 1 for the mildest. Only our own codecs are sure to agree.
    foreign = encodes[encodes["target"].isna() | encodes["codec"].isin(settings.encoders)]
    if len(foreign) and (codecs := upside_down_codecs(foreign)):
        fix = (
            f"Give `qualities` under [encoders.{codecs[0]}] as the worst setting, then the best"
            if codecs[0] in settings.encoders
            else "Number the manifest's `level` from 1, the mildest, or leave it out and give `bpp`"
        )
        raise InputError(f"{study.folder}: the higher levels of {codecs[0]} look better, not worse. {fix}.")
    if unboosted(study):
        raise InputError(f"{study.folder}: not every image has been boosted as [aic3] says. {again}")
    listed = set(map(tuple, encodes[KEY].to_numpy()))
    for anchor in settings.crowd.anchors:
        if (anchor.reference, anchor.condition) not in listed:
            raise InputError(
                f"{study.folder / SETTINGS_FILE}: the anchor {anchor.condition} of {anchor.reference} is not "
                "among the study's encodes. Spell it as conditions.tsv does."
            )


def unscored(study: Study) -> dict[str, list[str]]:
    """The metrics that each reference still lacks."""
    rows = study.database.table("SELECT reference, condition FROM conditions WHERE same_as IS NULL")
    scores = catalogue.scores_table(study, supplied=False).reindex(columns=study.settings.computed_metrics)
    encodes = rows[rows["condition"] != ORIGINAL].join(scores, on=KEY).drop(columns="condition")
    gaps = encodes.set_index("reference").isna().groupby("reference").any()
    return {str(reference): list(row.index[row]) for reference, row in gaps.iterrows() if row.any()}


def unboosted(study: Study) -> set[str]:
    if "boosted" not in study.settings.trial_protocols:
        return set()
    rows = study.database.rows("SELECT reference FROM boosted WHERE recipe = ?", study.settings.boost_recipe)
    return catalogue.encoded_references(study) - {row[0] for row in rows}
