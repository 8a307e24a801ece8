"""`compare-summary`: do two published AUCs differ?"""

from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import declared
from roctui.analyses.core.fields import level_option, option
from roctui.analyses.core.given import Amounts
from roctui.analyses.core.layouts import STATED
from roctui.analyses.curves import differences
from roctui.analyses.references import curves as references
from roctui.analyses.shared import pairs
from roctui.analyses.shared.forest import forest_chart
from roctui.data.columns import Columns
from roctui.engine.core.plan import Plan
from roctui.engine.inference.area import logit_interval, wald_interval
from roctui.engine.inference.differences import difference_se, z_test
from roctui.engine.inference.intervals import suits_logit
from roctui.errors import InputError
from roctui.findings import column
from roctui.findings.estimate import AUC, Estimate
from roctui.findings.method import Method
from roctui.findings.result import Result
from roctui.findings.table import Table
from roctui.findings.text import Parameter, Text, Words

NAMES = ("Curve 1", "Curve 2")


@declared
class CompareSummary(Analysis):
    """Test the difference between two AUCs of which only the values and standard errors are known."""

    name = "compare-summary"
    example = "--auc 0.59 --se 0.105 --auc 0.79 --se 0.076"
    layouts = (STATED,)

    auc: Amounts = option(
        "number",
        "AUCs",
        "an area under the curve; give two",
        many=True,
        between=(0, 1),
        parts=("First AUC", "Second AUC"),
        hint="The AUC as it was published, such as 0.82.",
    )
    se: Amounts = option(
        "number",
        "Standard errors",
        "its standard error; give two",
        many=True,
        between=(0, 0.5),
        parts=("First standard error", "Second standard error"),
        hint="Its standard error.",
    )
    correlation: float = option(
        "number", "Correlation", "between the two AUCs: 0 for independent samples", 0.0, between=(-1, 1)
    )
    margin: float | None = differences.margin_option()
    level: float = level_option()

    def check(self) -> None:
        for name in ("auc", "se"):
            if (given := len(getattr(self, name))) != 2:
                cause = Text("{name} has {given} of its 2 values.", name=Parameter(name), given=given)
                raise InputError(cause, "Give one for each curve.", field=name)

    def compute(self, columns: Columns, plan: Plan) -> Result:
        aucs = [self._estimate(*each) for each in zip(NAMES, self.auc, self.se, strict=True)]
        se = difference_se(self.se[0], self.se[1], self.correlation)
        tested = z_test(self.auc[0] - self.auc[1], se, self.level, self.margin)
        compared = differences.curve_pair(aucs[0], aucs[1], tested, "Hanley and McNeil's test", self.correlation)
        answer: list[Words] = [pairs.estimates_sentence(compared.pair), pairs.difference_sentence(compared.pair)]
        if self.margin:
            answer.append(differences.noninferiority_sentence(compared.pair, compared.noninferior, self.margin))
        design = f"paired, with a correlation of {self.correlation:g}" if self.correlation else "independent"
        method = Text(
            "Published AUCs were compared by Hanley and McNeil's test {paper}, from their standard errors, with the "
            "samples taken to be {design}. Their confidence intervals were calculated on the logit scale{unless}.",
            paper=references.HANLEY_1983,
            design=design,
            unless=", or by Wald's method for an AUC close to 0 or 1" if "wald" in {a.method for a in aucs} else "",
        )
        auc_columns = [
            column.text("curve", "Marker", NAMES),
            column.estimate("auc", aucs, is_main=True),
            column.number("se", "SE", self.se),
        ]
        return Result(
            title=f"Published AUCs: {self.auc[0]:g}, {self.auc[1]:g}",
            answer=answer,
            who=[f"The samples are taken to be {design}."],
            sections=[
                Table("auc", "Areas under the ROC curves", auc_columns),
                *differences.difference_tables([compared], "Differences in AUC"),
            ],
            charts=[forest_chart(list(zip(NAMES, aucs, strict=True)), "Published AUCs", null=0.5)],
            steps=[Method("published aucs", method)],
            markers=NAMES,
        )

    def _estimate(self, name: str, auc: float, se: float) -> Estimate:
        method, interval = ("logit", logit_interval) if suits_logit(auc, se) else ("wald", wald_interval)
        lower, upper = interval(auc, se, self.level)
        return Estimate(AUC, auc, lower, upper, self.level, method=method, se=se, marker=name)
