"""The tables of a meta-analysis of two-by-two tables."""

from dataclasses import replace
from itertools import combinations

import pandas as pd

from roctui.analyses.pooling.accuracy.findings import HYPOTHESES, MODEL_NAMES, SIDES, MetaAccuracy
from roctui.analyses.pooling.influence import APPROXIMATE_PREDICTION, leave_one_out_table
from roctui.engine.pooling import groups, summary_curve
from roctui.engine.pooling.summary import PATIENTS, Consequences
from roctui.findings import column, rounding
from roctui.findings.estimate import DIAGNOSTIC_ODDS_RATIO, LR_NEGATIVE, LR_POSITIVE, NPV, PPV, Estimate, Measure
from roctui.findings.table import Table
from roctui.findings.text import Advice, Text, Words, run_together
from roctui.findings.words import capitalised

RATIOS = {"lr_positive": LR_POSITIVE, "lr_negative": LR_NEGATIVE, "odds_ratio": DIAGNOSTIC_ODDS_RATIO}
OUTCOMES = {
    "tp": Measure("true positives", "units"),
    "fn": Measure("false negatives", "units"),
    "fp": Measure("false positives", "units"),
    "tn": Measure("true negatives", "units"),
    "ppv": PPV,
    "npv": NPV,
}
HIERARCHICAL = {
    "accuracy": "HSROC accuracy (lambda)",
    "threshold": "HSROC threshold (theta)",
    "shape": "HSROC shape (beta)",
    "accuracy_variance": "HSROC variance of accuracy",
    "threshold_variance": "HSROC variance of threshold",
}


def tables(findings: MetaAccuracy) -> list[Table]:
    tables = [_pooled(findings)]
    if findings.group_tests:
        tables += [_comparison(findings), _differences(findings)]
    tables += [_patients(findings), _heterogeneity(findings), _studies(findings)]
    if findings.refits:
        footnote = "With so many studies, each row is a one-step approximation." * findings.are_refits_approximate
        tables.append(leave_one_out_table(findings.included, findings.refits, footnote))
    if findings.funnels:
        tables.append(_asymmetry(findings))
    return [*tables, _parameters(findings), *_curves(findings)]


def _each_group(findings: MetaAccuracy) -> column.TableColumn:
    return findings.included.group_field(range(len(findings.points)))


def _headed(findings: MetaAccuracy) -> list[column.TableColumn]:
    """The first columns of a sideways table, which give its headings."""
    if findings.included.is_grouped:
        return [_each_group(findings)]
    return [_each_group(findings), column.text("", "Parameter", ["Estimate"])]


def _pooled(findings: MetaAccuracy) -> Table:
    points = findings.points
    columns = [
        _each_group(findings),
        column.count("studies", "Studies", [len(point.tables.totals) for point in points]),
        *(column.estimate(field, [findings.pooled(point)[field] for point in points]) for field in SIDES),
        *(
            column.estimate(field, [findings.estimate(measure, point.ratios[place], point.group) for point in points])
            for place, (field, measure) in enumerate(RATIOS.items())
        ),
        column.exported("cases", [int(point.tables.totals[:, 0].sum()) for point in points]),
        column.exported("controls", [int(point.tables.totals[:, 1].sum()) for point in points]),
        column.exported("model", [findings.fit.kind] * len(points)),
    ]
    footnote = Text("Estimates are from the {model}.", model=MODEL_NAMES[findings.fit.kind])
    return Table("pooled", "Pooled accuracy", columns, sideways=True, footnote=footnote)


def _comparison(findings: MetaAccuracy) -> Table:
    tests = findings.group_tests
    is_corrected = findings.fit.kind != "fixed"
    columns = [
        column.text("measure", "Difference in", map(capitalised, HYPOTHESES)),
        column.number("chi2", "Chi-square", [test.chi2 for test in tests], "statistic"),
        column.count("df", "df", [test.df for test in tests]),
        column.p_value("p_corrected", "Corrected p" * is_corrected, [test.p_corrected for test in tests]),
        column.p_value("p", "p", [test.p for test in tests]),
    ]
    footnote = "The corrected p value allows for the number of studies." * is_corrected
    title = f"Likelihood ratio tests of differences by {findings.included.group_column}"
    return Table("comparison", title, columns, footnote=footnote)


def _differences(findings: MetaAccuracy) -> Table:
    names = findings.included.group_names
    rows = []
    for first, second in combinations(findings.points, 2):
        pair = f"{names[first.group]} vs {names[second.group]}"
        for side, measure in enumerate(SIDES.values()):
            contrast = groups.contrast(first, second, side)
            difference = Estimate(measure.difference, *contrast.difference, findings.level, method="delta", marker=pair)
            ratio = Estimate(measure.ratio, *contrast.ratio, findings.level, method="delta, on logs", marker=pair)
            rows.append((pair, measure.heading, difference, ratio))
    pairs, measures, differences, ratios = zip(*rows, strict=True)
    columns = [
        column.text("groups", "Groups", pairs),
        column.text("measure", "Measure", measures),
        column.estimate("difference", differences, "Difference"),
        column.estimate("ratio", ratios, "Ratio"),
    ]
    footnote = "The intervals are not adjusted for the number of comparisons."
    return Table("differences", "Differences between the groups", columns, footnote=footnote)


def outcomes_of(findings: MetaAccuracy, group: int, consequences: Consequences) -> dict[str, Estimate]:
    at = f"{PATIENTS:,} patients at a prevalence of {rounding.number(consequences.prevalence, 'percent')}%"
    estimates = {
        field: findings.estimate(measure, getattr(consequences, field), group, at)
        for field, measure in OUTCOMES.items()
    }
    return {
        field: replace(each, decimals=0) if each.measure.scale == "units" else each for field, each in estimates.items()
    }


def _patients(findings: MetaAccuracy) -> Table:
    rows = findings.consequences
    outcomes = [outcomes_of(findings, *row) for row in rows]
    columns = [
        findings.included.group_field([group for group, _ in rows]),
        column.number("prevalence", "Prevalence", [each.prevalence for _, each in rows], "percent"),
        *(column.estimate(field, [each[field] for each in outcomes]) for field in OUTCOMES),
    ]
    footnote: list[Words] = ["The intervals take the prevalence as known."]
    if not findings.stated_prevalences:
        footnote.append("It is the median of the studies, which case-control studies would distort.")
        footnote.append(Advice("State your own with {field.prevalence}."))
    title = f"Expected results in {PATIENTS:,} patients"
    return Table("patients", title, columns, sideways=True, footnote=run_together(footnote))


def _heterogeneity(findings: MetaAccuracy) -> Table:
    points = findings.points
    columns = _headed(findings)
    for side, field in enumerate(SIDES):
        columns.append(
            column.number(f"sd_{field}", f"SD of logit {field}", [point.deviations[side] for point in points])
        )
    heading = "Correlation of the logits" * (findings.fit.kind == "bivariate")
    columns.append(column.number("correlation", heading, [point.correlation for point in points]))
    for field in SIDES:
        predictions = [findings.predicted(point)[field] for point in points]
        columns.append(column.estimate(f"predicted_{field}", predictions, f"{capitalised(field)} in a new study"))
    if findings.fit.kind == "fixed":
        columns = [replace(each, heading="") for each in columns]
    footnote = "SD, standard deviation between studies. " + APPROXIMATE_PREDICTION
    if findings.included.is_grouped and not findings.fit.model.has_separate_variances:
        footnote += " The groups were assumed to share their variances."
    return Table("heterogeneity", "Heterogeneity between studies", columns, sideways=True, footnote=footnote)


def _studies(findings: MetaAccuracy) -> Table:
    included = findings.included
    columns = [
        included.study_field(range(len(included.names))),
        included.group_field(included.groups.tolist()),
        *(column.count(cell, cell.upper(), counts) for cell, counts in findings.selected.cells.items()),
        *(column.estimate(field, estimates) for field, estimates in findings.observed.items()),
    ]
    footnote = "TP, true positives; FP, false positives; FN, false negatives; TN, true negatives."
    return Table("studies", "Accuracy in each study", columns, footnote=footnote)


def _asymmetry(findings: MetaAccuracy) -> Table:
    funnels = findings.funnels.values()
    columns = [
        findings.included.group_field(list(findings.funnels)),
        column.number("slope", "Slope", [funnel.slope for funnel in funnels], "statistic"),
        column.number("se", "SE", [funnel.se for funnel in funnels], "statistic"),
        column.count("df", "df", [funnel.df for funnel in funnels]),
        column.p_value("p", "p", [funnel.p for funnel in funnels]),
        column.exported("p_plain", [funnel.p_plain for funnel in funnels]),
    ]
    footnote = (
        "A positive slope means that smaller studies reported higher odds ratios. The test has little power with "
        "fewer than 10 studies or with much heterogeneity, so a large p value does not exclude publication bias."
    )
    if any(funnel.is_bootstrapped for funnel in funnels):
        footnote += " Where many tables had an empty cell, the p value is from a parametric bootstrap."
    return Table("asymmetry", "Deeks's test of funnel plot asymmetry", columns, footnote=footnote)


def _parameters(findings: MetaAccuracy) -> Table:
    points = findings.points
    between = [findings.fit.between_studies(point.group) for point in points]
    columns = _headed(findings)

    def add(field: str, heading: str, values: list[float]) -> None:
        columns.append(column.number(field, heading, values, "units"))

    for side, field in enumerate(SIDES):
        add(f"logit_{field}", f"Mean logit {field}", [point.logits[side] for point in points])
        add(f"se_logit_{field}", f"SE of mean logit {field}", [point.errors[side] for point in points])
    add("covariance_of_means", "Covariance of the two means", [round(point.covariance[0, 1], 9) for point in points])
    if findings.fit.kind != "fixed":
        for side, field in enumerate(SIDES):
            add(f"variance_{field}", f"Variance of logit {field}", [point.deviations[side] ** 2 for point in points])
    if findings.fit.kind == "bivariate":
        add("covariance", "Covariance of the logits", [round(each[0, 1], 7) for each in between])
        curves = [summary_curve.hierarchical_curve(point) for point in points]
        for field, heading in HIERARCHICAL.items():
            add(f"hsroc_{field}", heading, [getattr(curve, field) for curve in curves])
    footnote = "SE, standard error." + " HSROC, hierarchical summary ROC model." * (findings.fit.kind == "bivariate")
    return Table("parameters", "Parameters of the model", columns, sideways=True, footnote=footnote)


def _curves(findings: MetaAccuracy) -> list[Table]:
    frames = []
    for point in filter(summary_curve.has_curve, findings.points):
        fpr, sensitivity = summary_curve.summary_curve(point)
        group = findings.included.group_names[point.group] or None
        frames.append(pd.DataFrame({"group": group, "fpr": fpr, "sensitivity": sensitivity}))
    return [Table.exported("curve", "Summary ROC curve", pd.concat(frames, ignore_index=True))] if frames else []
