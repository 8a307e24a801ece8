"""The answer, notes and methods of a meta-analysis of two-by-two tables."""

from collections.abc import Iterator

from roctui.analyses.pooling.accuracy.findings import SIDES, MetaAccuracy
from roctui.analyses.pooling.accuracy.tables import outcomes_of
from roctui.analyses.pooling.influence import leave_one_out_step
from roctui.analyses.references import pooling as references
from roctui.analyses.references.thresholds import CLOPPER
from roctui.engine.pooling import summary_curve
from roctui.engine.pooling.asymmetry import DRAWN_REVIEWS
from roctui.engine.pooling.summary import PATIENTS, SummaryPoint
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, advice, limitation
from roctui.findings.text import Text, Words

FEW_STUDIES = 10
NEARLY_PERFECT = 0.999  # a correlation


def answer(findings: MetaAccuracy) -> list[Words]:
    sentences: list[Words] = [
        Text(
            "{opening}, the pooled sensitivity was {sensitivity:ci} and the pooled specificity was "
            "{specificity:short}.",
            opening=findings.included.opening(point.group),
            **findings.pooled(point),
        )
        for point in findings.points
    ]
    if findings.group_tests:
        verdict = findings.group_verdict(0)
        text = "The difference in accuracy by {column} was {significance} ({verdict})."
        sentences.append(
            Text(text, column=findings.included.group_column, significance=verdict.significance, verdict=verdict)
        )
    sentences += _simpler_model(findings)
    if not findings.included.is_grouped:
        sentences += _prediction(findings)
        if findings.stated_prevalences:
            sentences.append(_patients(findings))
    return sentences


def _simpler_model(findings: MetaAccuracy) -> list[Words]:
    if findings.fit.kind == "bivariate":
        return []
    model = {
        "univariate": "sensitivity and specificity were pooled separately, with random effects",
        "fixed": "fixed-effect models were used, whose intervals ignore heterogeneity and may be much too narrow",
    }[findings.fit.kind]
    reason = "As specified" if findings.fit.model.kind else "Because there were too few studies for the bivariate model"
    return [f"{reason}, {model}."]


def _prediction(findings: MetaAccuracy) -> list[Words]:
    predicted = findings.predicted(findings.points[0])
    ranges = [
        Text("{value:lower} to {value:upper} for {name}", value=estimate, name=name)
        for name, estimate in predicted.items()
        if estimate.has_interval
    ]
    text = Text(
        "The {level:stated} prediction interval for a new study was {ranges}.", level=findings.level, ranges=ranges
    )
    return [text] if ranges else []


def _patients(findings: MetaAccuracy) -> Text:
    group, consequences = findings.consequences[0]
    outcomes = outcomes_of(findings, group, consequences)
    return Text(
        "In {patients} patients at a prevalence of {prevalence:stated}, the expected number of false negatives was "
        "{fn:short}, and of false positives {fp:short}.",
        patients=PATIENTS,
        prevalence=consequences.prevalence,
        fn=outcomes["fn"],
        fp=outcomes["fp"],
    )


def notes(findings: MetaAccuracy) -> Iterator[Note]:
    for point in findings.points:
        yield from _extreme_notes(findings, point)
        yield from _boundary_notes(findings, point)
        if point.logits.tolist()[0] < -point.logits.tolist()[1]:
            text = Text(
                "The pooled sensitivity and specificity{within} add up to less than 100%, which is worse than "
                "chance. Check that the four columns are not mixed up.",
                within=findings.included.within(point.group),
            )
            yield advice("worse than chance", text)
    fit = findings.fit
    if fit.kind != "fixed" and fit.model.informing_studies(fit.tables).min() < FEW_STUDIES:
        yield limitation(
            "few studies",
            f"With fewer than {FEW_STUDIES} studies, heterogeneity is estimated imprecisely and tends to be "
            "underestimated, so prediction intervals and regions may be too narrow.",
        )
    for group, funnel in findings.funnels.items():
        within = findings.included.within(group)
        if funnel.is_bootstrapped:
            text = Text(
                "Many tables{within} had an empty cell, which can tilt the funnel plot without any publication bias. "
                "The p value of Deeks's test allows for this, but its slope does not.",
                within=within,
            )
            yield limitation("sparse funnel", text)
        if (verdict := findings.asymmetry_verdict(group)).holds:
            text = Text(
                "Smaller studies{within} tended to report {direction} odds ratios{than} ({verdict}), which may reflect "
                "{cause}differences in their design or patients.",
                within=within,
                direction="higher" if funnel.favours_small_studies else "lower",
                than=" than expected" * funnel.is_bootstrapped,
                verdict=verdict,
                cause="publication bias or " * funnel.favours_small_studies,
            )
            yield limitation("funnel asymmetry", text)
    yield from findings.selected.notes()


def _extreme_notes(findings: MetaAccuracy, point: SummaryPoint) -> Iterator[Note]:
    within = findings.included.within(point.group)
    for side, (name, estimate) in enumerate(findings.pooled(point).items()):
        if not point.is_finite[side]:
            text = Text(
                "The {name}{within} was {value} in every study, so its heterogeneity could not be estimated. Its "
                "interval is the exact one for all the studies' subjects together.",
                name=name,
                within=within,
                value=estimate,
            )
            yield limitation("no errors", text)
        elif findings.fit.kind != "fixed" and not point.deviations[side] >= 0:
            text = Text(
                "The {name}{within} was either 0% or 100% in each study, so its heterogeneity could not be estimated, "
                "and its interval may be much too narrow.",
                name=name,
                within=within,
            )
            yield limitation("all or none", text)


def _boundary_notes(findings: MetaAccuracy, point: SummaryPoint) -> Iterator[Note]:
    within = findings.included.within(point.group) if findings.fit.model.has_separate_variances else ""
    if constant := [name for name, deviation in zip(SIDES, point.deviations, strict=True) if deviation == 0]:
        text = Text(
            "The variance of {names} between studies{within} was estimated as zero, which does not establish that "
            "the studies agree.{curve}",
            names=constant,
            within=within,
            curve=" No summary ROC curve could be drawn." * (findings.fit.kind == "bivariate"),
        )
        yield limitation("variance of zero", text)
    if abs(point.correlation) > NEARLY_PERFECT:
        text = Text(
            "The correlation between sensitivity and specificity{within} was estimated at its limit of {limit}, as is "
            "common with few or small studies. The prediction region may be too narrow.",
            within=within,
            limit=round(point.correlation),
        )
        yield limitation("correlation at its limit", text)


def steps(findings: MetaAccuracy) -> Iterator[Method]:
    text = Text("Each study's sensitivity and specificity are given with exact binomial CIs {paper}.", paper=CLOPPER)
    yield Method("study proportions", text)
    yield from _model_steps(findings)
    if findings.group_tests:
        yield from _group_steps(findings)
    if any(map(summary_curve.has_curve, findings.points)):
        text = Text(
            "The hierarchical summary receiver operating characteristic (ROC) curve and the confidence and prediction "
            "regions were derived from the bivariate model {papers}.",
            papers=[references.RUTTER_GATSONIS, references.HARBORD],
        )
        yield Method("summary curve", text)
    if findings.refits:
        yield leave_one_out_step(findings.included)
        if findings.are_refits_approximate:
            yield detail("one step", "Estimates without each study were approximated by one Newton step.")
    if findings.funnels:
        text = Text(
            "Funnel plot asymmetry was assessed by Deeks's test {paper}, at the 10% level.", paper=references.DEEKS
        )
        yield Method("funnel asymmetry", text)
        yield detail("funnel correction", "For Deeks's test alone, 0.5 was added to each cell of a table with a zero.")
        if any(funnel.is_bootstrapped for funnel in findings.funnels.values()):
            text = Text(
                "Where over a quarter of the tables had an empty cell, Deeks's statistic was referred to its "
                "distribution in {reviews} reviews simulated from the fitted model (a parametric bootstrap), which is "
                "a rule of roctui's own.",
                reviews=DRAWN_REVIEWS,
            )
            yield Method("funnel bootstrap", text)


def _model_steps(findings: MetaAccuracy) -> Iterator[Method]:
    kind = findings.fit.kind
    if kind == "bivariate":
        text = Text(
            "Sensitivity and specificity were pooled by the bivariate binomial random-effects model {paper}, with no "
            "continuity correction.",
            paper=references.CHU_COLE,
        )
    else:
        text = Text(
            "Sensitivity and specificity were pooled by separate {effects} logistic models {paper}.",
            effects="fixed-effect" if kind == "fixed" else "random-effects",
            paper=references.TAKWOINGI,
        )
    yield Method(f"{kind} pooling", text)
    distribution = "the normal distribution"
    if kind != "fixed":
        yield detail("quadrature", "The likelihood was maximised with adaptive Gauss-Hermite quadrature.")
        if not findings.is_normal:
            lost = "k − 2" if kind == "bivariate" else "k − 1"
            distribution = f"the t distribution on {lost} degrees of freedom for k studies"
            if findings.included.is_grouped and not findings.fit.model.has_separate_variances:
                distribution += ", less one for each further group"
    yield Method("pooled intervals", f"Pooled intervals were calculated on the logit scale with {distribution}.")
    yield detail(
        "pooled ratios",
        "Likelihood ratios, the odds ratio and predictive values were derived from the pooled sensitivity and "
        "specificity, with intervals by the delta method.",
    )
    if not all(point.is_finite.all() for point in findings.points):
        yield detail(
            "pooled ratios of limits",
            "Where a proportion was 0% or 100% in every study, the intervals of ratios were the ratios of the "
            "proportions' limits, which is a rule of roctui's own.",
        )


def _group_steps(findings: MetaAccuracy) -> Iterator[Method]:
    text = "Groups were compared by likelihood ratio tests of their mean logit sensitivity and specificity"
    if findings.fit.kind == "fixed":
        yield Method("pooled groups", f"{text}.")
        return
    variances = "separate" if findings.fit.model.has_separate_variances else "common"
    yield Method("pooled groups", f"{text}, with {variances} variances between studies.")
    yield detail(
        "corrected likelihood ratio",
        "To allow for the number of studies, each likelihood ratio statistic was referred to the F distribution as "
        "Wilks's lambda would be, which is a rule of roctui's own.",
    )
