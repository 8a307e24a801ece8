"""The AUCs of many markers at once, each on its own subjects, with their intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, stdtrit

from roctui.engine.core.arrays import Bools, Floats, Ints, quotient
from roctui.engine.inference.area import critical_z, score_interval
from roctui.engine.panels.ranks import ClusterSums, SortedMarkers

FEW_UNTIED = 5  # a class with fewer subjects apart from a marker's commonest value does not show its own variance
NO_VARIATION = 1e-12  # what rounding leaves of a standard error that is really zero


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkerAucs:
    """With higher values taken to indicate a case."""

    cases: Ints
    controls: Ints
    auc: Floats  # NaN without both classes
    se: Floats  # NaN without two of each
    units: Floats  # markers × the independent units that hold a case, and a control
    is_sparse: Bools  # markers × whether the cases, and the controls, nearly all have the marker's commonest value
    df: Floats  # the clusters less one, or infinite


@dataclass(frozen=True, eq=False, kw_only=True)
class DirectedAreas:
    """Each marker's AUC in a stated direction. It is NaN where a marker has no value in one class."""

    cases: Ints
    controls: Ints
    is_lower: Bools
    auc: Floats
    se: Floats
    lower: Floats
    upper: Floats
    uses_student: bool = False  # some interval at a horizon rests on so few subjects that it takes Student's t
    is_widened: bool = False  # some interval was widened, because a class had nearly all its values tied


def marker_aucs(markers: SortedMarkers, is_case: Bools, clusters: ClusterSums | None = None) -> MarkerAucs:
    """Standard errors follow DeLong, DeLong and Clarke-Pearson (1988), or with clusters Obuchowski (1997)."""
    members = [markers.is_present & is_case, markers.is_present & ~is_case]
    cases, controls = (has_value.sum(axis=1) for has_value in members)
    controls_below = markers.below((~is_case).astype(float))
    cases_above = cases[:, None] - markers.below(is_case.astype(float))
    auc = quotient(np.sum(controls_below * members[0], axis=1), cases * controls)
    # Each row's part in the error of the AUC: its centred placement, over the size of its class.
    pairs = np.maximum(cases * controls, 1)[:, None]
    of_cases = members[0] * (controls_below - (auc * controls)[:, None]) / pairs
    of_controls = members[1] * (cases_above - (auc * cases)[:, None]) / pairs
    is_untied = markers.is_untied()
    untied = [has_value & is_untied for has_value in members]
    covariance = np.zeros(len(auc))
    df = np.full(len(auc), np.inf)
    if clusters:
        of_cases = clusters.of(of_cases)
        of_controls = clusters.of(of_controls)
        members = [clusters.of(rows.astype(float)) > 0 for rows in members]
        untied = [clusters.of(rows.astype(float)) > 0 for rows in untied]
        df = np.sum(members[0] | members[1], axis=1) - 1.0
        covariance = quotient((df + 1) * np.sum(of_cases * of_controls, axis=1), df)
    units = np.sum(members, axis=2).T.astype(float)
    squares = np.column_stack([np.sum(of_cases**2, axis=1), np.sum(of_controls**2, axis=1)])
    se = np.sqrt(np.maximum(quotient(units * squares, units - 1).sum(axis=1) + 2 * covariance, 0))
    se[se < NO_VARIATION] = 0
    is_sparse = markers.has_heavy_ties[:, None] & (np.sum(untied, axis=2).T < FEW_UNTIED)
    return MarkerAucs(cases=cases, controls=controls, auc=auc, se=se, units=units, is_sparse=is_sparse, df=df)


def directed(aucs: MarkerAucs, is_lower: Bools, level: float) -> DirectedAreas:
    """Intervals are on the logit scale. Newcombe's score interval stands in for one of no width."""
    auc = np.where(is_lower, 1 - aucs.auc, aucs.auc)
    critical = np.where(np.isinf(aucs.df), critical_z(level), stdtrit(aucs.df, (1 + level) / 2))
    margin = critical * quotient(aucs.se, auc * (1 - auc))
    lower = expit(logit(auc) - margin)
    upper = expit(logit(auc) + margin)
    for marker in np.flatnonzero(aucs.se == 0):
        cases, controls = aucs.units[marker]
        lower[marker], upper[marker] = score_interval(auc[marker], cases, controls, level)

    # A class in which nearly all are tied shows almost no variance, however wrong its AUC may be. As in Agresti and
    # Coull's interval, it is taken to have held z²/2 more subjects, here with the most extreme placement.
    unseen = critical_z(level) ** 2 / 2 * np.sum(aucs.is_sparse / np.maximum(aucs.units, 1) ** 2, axis=1)
    is_widened = (unseen > 0) & (aucs.se > 0)
    farthest_down = np.maximum(0, auc - critical * np.sqrt(aucs.se**2 + unseen * auc**2))
    farthest_up = np.minimum(1, auc + critical * np.sqrt(aucs.se**2 + unseen * (1 - auc) ** 2))
    return DirectedAreas(
        cases=aucs.cases,
        controls=aucs.controls,
        is_lower=is_lower,
        auc=auc,
        se=aucs.se,
        lower=np.where(is_widened, np.minimum(lower, farthest_down), lower),
        upper=np.where(is_widened, np.maximum(upper, farthest_up), upper),
        is_widened=bool(is_widened.any()),
    )
