"""The joint fit of plain and boosted answers, with its checks."""

import pandas as pd

from noticeable.scaling.aic3 import checks
from noticeable.scaling.aic3.design import designs_of
from noticeable.scaling.aic3.estimates import estimate
from noticeable.scaling.aic3.lapses import likeliest_lapses, with_lapses
from noticeable.scaling.aic3.misfit import scatter_off_curves
from noticeable.scaling.aic3.model import Model
from noticeable.scaling.aic3.residuals import residuals
from noticeable.scaling.aic3.search import Search, offset_p_value
from noticeable.scaling.fit import Evidence, Fit, Options
from noticeable.support.errors import InputError
from noticeable.support.parallel import map_tasks


def fit_aic3(evidence: Evidence, options: Options) -> Fit:
    if (evidence.comparisons["protocol"] == "boosted").all():
        raise InputError(
            "there are boosted answers and no plain ones, so nothing says how large a JND is without "
            "boosting. Add the plain answers, or use --model thurstone for a scale in boosted units."
        )
    searches = [
        Search(Model(design, prior=options.prior)) for design in designs_of(evidence, evidence.anchors)
    ]
    if lapses := options.lapses and likeliest_lapses(searches):
        searches = with_lapses(searches, lapses, prior=options.prior)
    boosted = [one for one in searches if one.design.comparisons.boosted.any()]
    offset_is_rival = bool(boosted) and offset_p_value(boosted) < checks.LEVEL
    shape, *shape_of_each = checks.curve_shape(searches)
    scatter = scatter_off_curves(searches, shape)
    estimates = map_tasks(
        lambda one: estimate(one, options, scatter, offset_is_rival=offset_is_rival and one in boosted),
        searches,
    )
    table, curves, parameters, widths, inside = (
        pd.concat([getattr(one, name) for one in estimates], ignore_index=True)
        for name in ("table", "curves", "parameters", "widths", "inside")
    )
    questions = [residuals(one) for one in searches]
    found = [
        shape,
        *shape_of_each,
        *checks.free_values(inside, scatter),
        *checks.deviance(searches, questions),
        *checks.held_out(searches),
        *checks.boosting(searches),
        *checks.rival_peaks(searches),
        *checks.not_sure(searches, options),
        *checks.sites(searches, evidence.comparisons, "laboratory"),
        *checks.sites(searches, evidence.comparisons, "display"),
        *checks.thresholds(evidence.thresholds, curves),
        *checks.widths(widths),
        *(checks.lapses(lapses) if options.lapses else ()),
    ]
    return Fit(
        table,
        sum(one.best.loglik for one in searches),
        parameters,
        checks=pd.DataFrame(found)[["check", "reference", "group", "value", "p", "flagged", "detail"]],
        curves=curves,
        residuals=pd.concat(questions, ignore_index=True),
    )
