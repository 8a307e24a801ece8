"""The AUC of a time-dependent ROC curve (Blanche, Dartigues and Jacqmin-Gadda 2013)."""

from collections.abc import Sequence

import numpy as np

from roctui.engine.core.arrays import Bools, Floats, quotient
from roctui.engine.survival.censoring import AtHorizon, Histories, Linearised
from roctui.engine.survival.comparison import ComparedEstimates, PairedEstimates, compared
from roctui.engine.survival.intervals import FEW_UNTIED, HEAVY_TIES, UNSEEN_SUBJECTS
from roctui.engine.survival.sample import FollowedSample, RankedMarker


def area_at(marker: RankedMarker, horizon: AtHorizon) -> Linearised:
    """The weighted Mann-Whitney statistic, in which a tie counts one half."""
    curve = marker.curve(horizon)
    controls_below = 1 - (curve.false_positives[1:] - curve.controls / 2)
    cases_above = curve.true_positives[1:] - curve.cases / 2
    auc = float(curve.controls @ cases_above)
    sensitivity = horizon.case_weights * (controls_below - auc)[marker.level]
    sensitivity += horizon.control_weights * (cases_above - auc)[marker.level]
    return Linearised(auc, horizon.influence(sensitivity))


def areas_at(samples: Sequence[FollowedSample], time: float, level: float, *, plain: bool = False) -> ComparedEstimates:
    """Every marker's AUC in every sample. Each sample has its own censoring weights."""
    paired = []
    doubted = []
    for sample in samples:
        paired.append(_aucs(sample, sample.at(time)))
        doubt = sample.doubt_at(time)
        doubted.append(_aucs(sample, doubt) if doubt else paired[-1])
    return compared(paired, level, plain=plain, doubted=doubted)


def _aucs(sample: FollowedSample, horizon: AtHorizon) -> PairedEstimates:
    return paired_at(horizon, sample.markers, [area_at(marker, horizon) for marker in sample.markers])


def paired_at(horizon: AtHorizon, markers: Sequence[RankedMarker], estimates: Sequence[Linearised]) -> PairedEstimates:
    histories = horizon.histories
    classes = [horizon.case_weights, horizon.control_weights]
    unseen = [unseen_variance(histories, marker, classes) for marker in markers]
    can_vary = bool(has_errors(histories, [horizon.is_case, horizon.is_control]))
    return PairedEstimates(histories, estimates, classes, unseen, can_vary)


def has_errors(histories: Histories, classes: Sequence[Bools]) -> Bools:
    """Whether each class has two subjects, or two clusters."""
    return np.asarray(np.all([histories.among(rows).units > 1 for rows in classes], axis=0))


def unseen_variance(histories: Histories, marker: RankedMarker, classes: Sequence[Floats]) -> float:
    """A class in which nearly all have one value shows almost no variance, however wrong its AUC may be."""
    sizes = marker.sums(histories.counts)
    if sizes.max() <= HEAVY_TIES * sizes.sum():
        return 0.0
    return float(variance_of_unseen(histories, marker.level != sizes.argmax(), classes))


def variance_of_unseen(histories: Histories, is_untied: Bools, classes: Sequence[Floats]) -> Floats:
    """What two more subjects would add to each class that has few apart from the marker's commonest value."""
    variance = np.zeros(is_untied.shape[:-1])
    for weights in classes:
        is_sparse = histories.effective_size(weights * is_untied).round() < FEW_UNTIED
        variance += quotient(np.where(is_sparse, UNSEEN_SUBJECTS, 0.0), histories.effective_size(weights) ** 2, 0)
    return variance
