"""The charts of one marker beside its ROC curve: its distribution in each class, and precision against recall."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.dot_plot import dot_and_box_chart
from roctui.engine.curves.density import Distributions, distributions
from roctui.engine.curves.precision import average_precision, precision_steps
from roctui.engine.inference.area import DIGITS
from roctui.findings import rounding
from roctui.findings.chart import Axis, Chart, Layer, guide
from roctui.findings.estimate import Estimate, Measure
from roctui.findings.text import Text
from roctui.findings.words import counted

AVERAGE_PRECISION = Measure("average precision")


def marker_distributions(named: NamedCurve) -> Distributions:
    marker = named.marker
    sample = named.group.sample
    curve = named.curve
    if not sample.is_weighted:
        return distributions(curve, marker.sign, is_rating=marker.numbers.is_rating)
    shape = distributions(curve.scaled(*sample.effective_units), marker.sign, is_rating=marker.numbers.is_rating)
    if shape.levels is not None:
        return shape
    values = marker.sign * sample.scores[named.index]
    is_beyond = (values < shape.values[0]) | (values > shape.values[-1])
    return replace(shape, beyond=int(sample.weights[is_beyond].sum()))


def distribution_chart(named: NamedCurve, suffix: str = "", cutoffs: Sequence[tuple[float, str]] = ()) -> Chart:
    """Densities, or bars for an ordinal score, with a labelled line at each (score, label) of `cutoffs`."""
    marker = named.marker
    shape = marker_distributions(named)
    sample = named.group.sample
    classes = {f"Controls ({sample.controls:,})": shape.controls, f"Cases ({sample.cases:,})": shape.cases}
    top = 1.08 * float(max(shape.cases.max(), shape.controls.max()))
    layers = []
    for series, (label, heights) in enumerate(classes.items()):
        if shape.levels is None:
            layers.append(Layer("line", shape.values, heights, label, series))
        else:
            layers.append(Layer("bars", shape.x + 0.4 * series - 0.2, heights, label, series, width=0.36))
    if shape.levels is None:
        label = marker.name
        if shape.beyond:
            label += f" ({counted(shape.beyond, 'value')} beyond the axis)"
        x = Axis(label, (float(shape.values[0]), float(shape.values[-1])), log=shape.logarithmic)
        y = Axis("Density", (0, top))
        caption = f"Kernel densities of {named.name} in controls and in cases"
        caption += ", on a logarithmic scale." if shape.logarithmic else "."
    else:
        names = tuple(marker.numbers.text(level + 0.0) for level in shape.levels.tolist())
        x = Axis(marker.name, (-0.6, len(names) - 0.4), names)
        y = Axis("Proportion of the class", (0, top))
        caption = f"The proportions of controls and of cases at each value of {named.name}."
    for score, label in cutoffs:
        value = marker.sign * score
        if shape.levels is None:
            at = float(np.clip(value, shape.values[0], shape.values[-1]))
        else:
            at = float(np.searchsorted(shape.levels, value, "right" if marker.lower else "left")) - 0.5
        layers.append(guide((at, at), (0, top), label))
    return Chart(f"distribution{suffix}", f"Cases and controls: {named.name}", x, y, tuple(layers), caption=caption)


def dot_chart(named: NamedCurve, suffix: str = "", cutoffs: Sequence[tuple[float, str]] = ()) -> Chart:
    """Each control's and case's value, with a labelled line at each (score, label) of `cutoffs`."""
    marker = named.marker
    sample = named.group.sample
    curve = named.curve
    values = {}
    counts = {}
    # The curve has already sorted the values, which spares the plot most of its work.
    rising = slice(None, None, -marker.sign)
    for kind, rows, tally in (
        ("Controls", sample.control_rows, curve.controls),
        ("Cases", sample.case_rows, curve.cases),
    ):
        subjects = tally
        if sample.is_weighted and np.count_nonzero(tally) == len(rows) and sample.counts is None:
            subjects = np.sign(tally)  # no two of them share a value
        elif sample.is_weighted:
            subjects = np.bincount(curve.level[rows], sample.weights[rows], len(tally)).astype(float)
        held = np.flatnonzero(subjects > 0)[rising]
        values[kind] = marker.sign * curve.thresholds[held]
        counts[kind] = subjects[held].astype(np.int64)
    return dot_and_box_chart(
        f"dots{suffix}",
        f"{'Unweighted values' if sample.is_weighted else 'Values'} in controls and cases: {named.name}",
        marker.name,
        values,
        counts=counts,
        cutoffs=[(marker.sign * score, label) for score, label in cutoffs],
    )


def precision_chart(curves: Sequence[NamedCurve]) -> Chart:
    """Each curve with its average precision, over the prevalence, which is what chance would give."""
    prevalences = {round(named.curve.case_share, DIGITS) for named in curves}
    chance = f"Chance, {rounding.number(min(prevalences))}" if len(prevalences) == 1 else ""
    layers = [guide((0, 1), (height, height), chance) for height in sorted(prevalences)]
    for series, named in enumerate(curves):
        precision = Estimate(AVERAGE_PRECISION, average_precision(named.curve), marker=named.name)
        label = Text("{name}, average precision {precision}", name=named.name, precision=precision)
        layers.append(Layer("line", *precision_steps(named.curve), label, series))
    x = Axis("Recall (sensitivity)", (0, 1))
    y = Axis("Precision (PPV)", (0, 1))
    caption = "Positive predictive value (PPV) against sensitivity. The horizontal line is the prevalence."
    return Chart("precision-recall", "Precision and recall", x, y, tuple(layers), square=True, caption=caption)
