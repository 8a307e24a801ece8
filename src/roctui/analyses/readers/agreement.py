"""How well the readers agree with each other in each modality, whatever the true state."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roctui.analyses.readers.findings import ReaderFindings
from roctui.analyses.references.readers import COHEN_1968, FLEISS, MCGRAW_WONG
from roctui.engine.core.arrays import Bools, Floats
from roctui.engine.readers import concordance
from roctui.engine.readers.concordance import ReaderAgreement
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.estimate import COHENS_KAPPA, Estimate, Measure
from roctui.findings.method import Method, detail
from roctui.findings.note import Note, advice
from roctui.findings.table import Table
from roctui.findings.text import Text, Words, run_together

# By the field that exports each.
COEFFICIENTS = {
    "icc": Measure("intraclass correlation coefficient", abbreviation="ICC"),
    "kappa": Measure("Fleiss's kappa"),
    "weighted_kappa": Measure("quadratic-weighted kappa"),
    "linear_kappa": Measure("linear-weighted kappa"),
}
MOST_CELLS = 4_000_000  # readers × subjects in one modality
MOST_CATEGORIES = 101  # of a scale that has a weighted kappa
MOST_IN_A_SENTENCE = 3  # modalities
MOST_ACROSS = 2  # coefficients that fit side by side


@dataclass(frozen=True, eq=False)
class ModalityAgreement:
    readers: int
    subjects: int  # with two readings or more
    estimates: dict[str, Estimate]  # by field
    usual_limits: tuple[float, float]  # of the ICC: McGraw and Wong's, where the table is complete


@dataclass(frozen=True, eq=False)
class AgreementFindings:
    findings: ReaderFindings

    @cached_property
    def modalities(self) -> list[ModalityAgreement]:
        return [self._of_modality(modality) for modality in range(len(self.findings.selection.modalities))]

    @cached_property
    def fields(self) -> list[str]:
        """The coefficients that some modality has."""
        return [field for field in COEFFICIENTS if any(field in each.estimates for each in self.modalities)]

    def sentence(self) -> Words:
        """Of the coefficient that suits the main measure, and for two readers Cohen's."""
        has_two_readers = all(each.readers == 2 for each in self.modalities)
        preferred = ["kappa"] if self.findings.at and "icc" in self.fields else []
        preferred += ["weighted_kappa"] if has_two_readers else []
        field = next((field for field in (*preferred, "icc", "kappa") if field in self.fields), "")
        estimates = [each.estimates[field] for each in self.modalities if field in each.estimates]
        if not estimates:
            return ""
        measure = estimates[0].measure.term
        if len(estimates) > MOST_IN_A_SENTENCE:
            lowest, *_, highest = sorted(estimates, key=lambda estimate: estimate.value)
            text = "Agreement among readers ({measure}) ranged from {lowest} to {highest}."
            return Text(text, measure=measure, lowest=lowest, highest=highest)
        values = [Text("{value:short} for {modality}", value=each, modality=each.marker) for each in estimates]
        values[0] = Text("{value:ci} for {modality}", value=estimates[0], modality=estimates[0].marker)
        if len(self.modalities) == 1:
            values = [Text("{value:ci}", value=estimates[0])]
        return Text("Agreement among readers ({measure}) was {values}.", measure=measure, values=values)

    def tables(self) -> list[Table]:
        if not self.fields:
            return []
        selection = self.findings.selection
        columns = [
            column.text("modality", "Modality", map(selection.modality_name, range(len(self.modalities)))),
            column.exported("readers", [each.readers for each in self.modalities]),
            column.count("subjects", "Subjects", [each.subjects for each in self.modalities]),
        ]
        for field in self.fields:
            estimates = [each.estimates.get(field) for each in self.modalities]
            columns += self._icc_columns(estimates) if field == "icc" else [column.estimate(field, estimates)]
        footnote: list[Words] = ["Subjects are those with at least two readings."]
        if "icc" in self.fields:
            footnote.append("The ICC is for absolute agreement between single readers.")
        if "kappa" in self.fields and (rule := self.findings.measuring.rule):
            footnote.append(Text("Fleiss's kappa is for a positive reading ({rule}).", rule=rule.words))
        title = "Agreement among readers"
        return [
            Table("agreement", title, columns, footnote=run_together(footnote), sideways=len(self.fields) > MOST_ACROSS)
        ]

    def steps(self) -> Iterator[Method]:
        if not self.fields:
            return
        named = {
            "icc": Text("the intraclass correlation coefficient ICC(A,1) {paper}", paper=MCGRAW_WONG),
            "kappa": Text("Fleiss's kappa for positive readings {paper}", paper=FLEISS),
            "weighted_kappa": Text("Cohen's weighted kappa {paper}", paper=COHEN_1968),
        }
        used = [named[field] for field in self.fields if field in named]
        yield Method("reader agreement", Text("Agreement among readers was measured by {used}.", used=used))
        over = "subjects" if self.findings.fixed == "readers" else "subjects and readers"
        text = (
            "Intervals of agreement came from a jackknife over {over} on Fisher's z scale, by a rule of roctui's own."
        )
        yield detail("agreement interval", Text(text, over=over))
        if "weighted_kappa" in self.fields:
            yield detail("weighted kappa interval", "The interval of Cohen's kappa held for the two readers only.")
        if "icc" in self.fields and not self.findings.guarded:
            yield detail("usual icc interval", "Where no reading was missing, the ICC had McGraw and Wong's interval.")
        if not self.findings.selection.study.is_read.all():
            text = "Agreement was estimated from all pairs of readings of the same subject, each with the same weight."
            yield detail("agreement with missing readings", text)

    def notes(self) -> Iterator[Note]:
        if not self.fields:
            text = Text(
                "Agreement among readers was not estimated. It needs finite ratings that vary and run in one "
                "direction, {least} subjects with two readings, and at most {most} readers times subjects.",
                least=concordance.LEAST_SHARED,
                most=MOST_CELLS,
            )
            yield advice("no agreement", text)

    def _icc_columns(self, estimates: list[Estimate | None]) -> list[TableColumn]:
        """Reviewers check against other programs, so the ICC's plain fields hold the limits that those give."""
        corrected = replace(column.estimate("icc", estimates), limits=("icc_lower_corrected", "icc_upper_corrected"))
        lower, upper = zip(*(each.usual_limits for each in self.modalities), strict=True)
        return [corrected, column.exported("icc_lower", lower), column.exported("icc_upper", upper)]

    def _of_modality(self, modality: int) -> ModalityAgreement:
        findings = self.findings
        study = findings.selection.study
        rows = study.modality == modality
        ratings = study.scores[rows]
        name = findings.selection.modality_name(modality)
        estimates = {}
        for field, measure, at, agreement in self._coefficients(ratings, rows):
            if not math.isnan(agreement.value):
                limits = (agreement.lower, agreement.upper)
                estimate = Estimate(measure, agreement.value, *limits, findings.level, marker=name, at=at)
                estimates[field] = replace(estimate, method="jackknife, on Fisher's z scale")
        usual = (math.nan, math.nan)
        if icc := estimates.get("icc"):
            usual = concordance.normal_theory_limits(ratings, findings.level)
            if math.isnan(usual[0]):
                usual = (icc.lower, icc.upper)
            elif not findings.guarded:
                estimates["icc"] = replace(icc, lower=usual[0], upper=usual[1], method="McGraw and Wong's")
        return ModalityAgreement(len(ratings), concordance.subjects_shared(ratings), estimates, usual)

    def _coefficients(self, ratings: Floats, rows: Bools) -> Iterator[tuple[str, Measure, str, ReaderAgreement]]:
        """Each with its field, its measure, and the rule at which it holds."""
        if ratings.size > MOST_CELLS:
            return
        findings = self.findings
        values = len(np.unique(ratings[~np.isnan(ratings)]))
        has_one_scale = len({marker.lower for marker in findings.selection.markers}) == 1
        rule = findings.measuring.rule
        if has_one_scale and (values > 2 or rule is None):
            yield "icc", COEFFICIENTS["icc"], "", concordance.agreement(ratings, "icc", findings.level, findings.fixed)
        if rule:
            positive = np.where(np.isnan(ratings), np.nan, ratings >= findings.measuring.thresholds[rows, None])
            kappa = concordance.agreement(positive, "fleiss", findings.level, findings.fixed)
            yield "kappa", COEFFICIENTS["kappa"], rule.words, kappa
        if len(ratings) == 2 and has_one_scale and values <= MOST_CATEGORIES:
            measure = COEFFICIENTS["weighted_kappa"] if values > 2 else COHENS_KAPPA
            yield "weighted_kappa", measure, "", concordance.weighted_kappa(ratings, 2, findings.level)
            if values > 2:
                linear = concordance.weighted_kappa(ratings, 1, findings.level)
                yield "linear_kappa", COEFFICIENTS["linear_kappa"], "", linear
