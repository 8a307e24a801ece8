"""What is said of predicted risks."""

import math
from collections.abc import Iterator, Sequence

from roctui.analyses.panels.risk.evaluation import RiskModel
from roctui.analyses.references import curves as curve_references
from roctui.analyses.references import panels as references
from roctui.analyses.references import survival as survival_references
from roctui.analyses.shared import aucs
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, advice, limitation
from roctui.findings.text import Parameter, Text
from roctui.findings.words import agreeing, counted, listed

ENOUGH_OF_EACH = 100  # cases, and controls, for a calibration that is worth reporting
MOST_IN_FULL = 3  # models that each get their sentences
LIKE_PERCENTAGES = 0.04  # a ratio of observed to expected cases below which the risks may be a hundred times too high


def answer(models: Sequence[RiskModel], when: str) -> Iterator[Text]:
    """`when` is empty, or says the horizon: " at 36 months"."""
    if len(models) <= MOST_IN_FULL:
        for model in models:
            yield from _calibration(model, when)
    elif wrong := [model for model in models if model.verdict.holds]:
        named = [Text("{name} ({verdict:p})", name=model.name, verdict=model.verdict) for model in wrong]
        template = "Of {models} models, miscalibration{when} was statistically significant in {named}."
        yield Text(template, models=len(models), when=when, named=named)
    else:
        template = "Miscalibration{when} was not statistically significant in any of the {models} models."
        yield Text(template, models=len(models), when=when)
    if len(models) == 1:
        (model,) = models
        yield Text(
            "There were {observed:count} cases{weighted}, where {expected:count} were expected (ratio {ratio:inline}).",
            observed=model.calibration.observed,
            weighted="" if model.population.class_weights is None and not when else " after weighting",
            expected=model.calibration.expected,
            ratio=model.ratio,
        )
    yield aucs.estimates_of_markers([model.auc for model in models])


def _calibration(model: RiskModel, when: str) -> Iterator[Text]:
    parts = {"name": model.name, "when": when}
    if math.isnan(model.intercept.value):
        yield Text("The calibration intercept and slope of {name}{when} could not be estimated.", **parts)
    elif math.isnan(model.slope.value):
        yield Text("The calibration intercept of {name}{when} was {intercept:ci}.", intercept=model.intercept, **parts)
    else:
        yield Text(
            "The calibration intercept of {name}{when} was {intercept:ci}, and its slope was {slope:short}.",
            intercept=model.intercept,
            slope=model.slope,
            **parts,
        )
    if model.verdict.holds:
        faults = ", and ".join(_faults(model)) or "it was miscalibrated"
        yield Text("Overall, {faults} ({verdict}).", faults=faults, verdict=model.verdict)
    elif model.verdict.is_tested:
        yield Text("Its miscalibration was not statistically significant ({verdict}).", verdict=model.verdict)
    if refuted := model.calibration.refuted:
        subjects = counted(refuted, "subject")
        yield Text("It gave a risk of exactly 0 or 1 to {subjects} who had the other outcome.", subjects=subjects)


def _faults(model: RiskModel) -> Iterator[str]:
    """The joint test decides whether there is a fault, and each interval only says of what kind."""
    intercept = model.calibration.intercept
    slope = model.calibration.slope
    if intercept.excludes(0):
        yield "it overestimated risk" if intercept.estimate < 0 else "it underestimated risk"
    if slope.upper < 0:
        yield "its higher predictions went with lower risks"
    elif slope.excludes(1):
        yield "its predictions varied too much" if slope.estimate < 1 else "its predictions varied too little"


def notes(models: Sequence[RiskModel], columns: Sequence[str], horizon: str) -> Iterator[Note]:
    """`columns` are those of the models, and `horizon` is empty or such as "36 months"."""
    population = models[0].population
    if horizon:
        text = (
            f"The risks are taken to be those of the event by {horizon}. The cases are those that would have been "
            "observed if nobody had been censored."
        )
        yield advice("risks at a horizon", text)
    elif population.class_weights is None:
        hint = Text(
            "These figures hold at the prevalence in this sample. If cases and controls were sampled separately, give "
            "the population's with {field.prevalence}."
        )
        yield advice("prevalence", hint)
    for model, column in zip(models, columns, strict=True):
        if certain := model.calibration.certain:
            text = (
                f"{counted(certain, 'subject')} had a risk of exactly 0 or 1 from {model.name}, and "
                f"{agreeing(certain, 'was', 'were')} excluded from its calibration intercept, slope, test and curve."
            )
            yield limitation("certain risks", text, columns=[model.name])
        if math.isnan(model.slope.value):
            text = f"{model.name} has no calibration slope, because its risks are constant or separate the classes."
            yield advice("no slope", text, columns=[model.name])
        if model.ratio.upper < LIKE_PERCENTAGES:
            hint = Text("If {name} holds percentages, use {cure}.", name=model.name, cure=Parameter("percent", column))
            yield advice("percentages", hint, columns=[model.name])
    if population.rarer_class < ENOUGH_OF_EACH:
        text = (
            f"The smaller class had {counted(population.rarer_class, 'subject')}, so only gross miscalibration could "
            "be detected."
        )
        yield limitation("few for calibration", text, advice=f"At least {ENOUGH_OF_EACH} in each class are advised.")


def recalibration_sentence(model: RiskModel) -> Text:
    return Text(
        "The intercept and slope of {name} were recalibrated in these subjects, so the new risks are calibrated here "
        "by construction, and need validation in others.",
        name=model.name,
    )


_CALIBRATION = Method(
    "calibration",
    Text(
        "Calibration was assessed by the calibration intercept and slope, which were tested jointly {cox}, and by a "
        "smoothed curve {hierarchy}.",
        cox=references.COX_CALIBRATION,
        hierarchy=references.VAN_CALSTER,
    ),
)
_NET_BENEFIT = Method(
    "net benefit", Text("Clinical utility was assessed by net benefit {paper}.", paper=references.VICKERS)
)
_DETAILS = (
    detail(
        "calibration regression",
        "The calibration intercept came from a logistic regression with the predicted log odds as an offset, and the "
        "slope was their coefficient. Both had Wald intervals, as did the ratio of observed to expected cases on the "
        "log scale, and the Brier score on the logit scale. The scaled Brier score was 1 minus its ratio to the score "
        "of predicting the prevalence for everybody.",
    ),
    detail(
        "net benefit formula",
        Text(
            "Net benefit at a threshold t was TP/N − FP/N × t/(1 − t), with a risk of at least t counted as positive, "
            "and was standardised by dividing by the prevalence {kerr}. By a rule of roctui's own, after "
            "{agresti:named}, its Wald interval was calculated with z²/4 subjects added to each combination of class "
            "and treatment.",
            kerr=references.KERR,
            agresti=curve_references.AGRESTI_CAFFO,
        ),
    ),
)
SUBGROUP_STEP = Method(
    "calibration in subgroups", "Calibration intercepts and slopes were compared among subgroups by a Wald test."
)
RECALIBRATION_STEP = Method(
    "recalibration", "Risks were recalibrated by a logistic regression of the outcome on the predicted log odds."
)


def steps(models: Sequence[RiskModel], prevalence: float | None, *, is_followed: bool) -> Iterator[Method]:
    population = models[0].population
    yield from (_CALIBRATION, aucs.AUC_STEP)
    if not is_followed:
        yield aucs.LOGIT_INTERVAL_STEP
    yield _NET_BENEFIT
    if prevalence is not None:
        template = "Cases and controls were weighted to a prevalence of {prevalence:stated}."
        yield Method("weighted to a prevalence", Text(template, prevalence=prevalence))
        text = (
            "The prevalence was taken as known, with sandwich errors within each class. By a rule of roctui's own, "
            "the variance of a measure of calibration was at least that with each subject counted as part case and "
            "part control by a logistic fit."
        )
        yield detail("errors at a prevalence", text)
    if population.clusters is not None and not is_followed:
        template = "Standard errors allowed for clustering {papers}."
        yield Method("clustered risks", Text(template, papers=[references.LIANG, curve_references.OBUCHOWSKI]))
    if is_followed:
        template = "Calibration, net benefit and the Brier score {graf} used the same censoring weights as the AUC."
        yield detail("weighted calibration", Text(template, graf=survival_references.GRAF))
    yield from _DETAILS
    knots = sorted({model.curve.knots for model in models if model.curve and model.curve.knots})
    yield detail(
        "calibration curve",
        Text(
            "The calibration curve was a penalised logistic regression {firth} on {shape}, drawn from the 1st to the "
            "99th percentile of the risks.",
            firth=references.FIRTH,
            shape=f"a natural cubic spline of the log odds with {listed(knots, 'or')} knots"
            if knots
            else "the log odds",
        ),
    )
