"""A cut-off on one curve, which was either observed or typed."""

from dataclasses import dataclass

from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.cutoff_rules import CutoffCondition, read_cutoff
from roctui.engine.thresholds.optimum import vertex_at


@dataclass(frozen=True, eq=False)
class Rule:
    named: NamedCurve
    score: float
    text: str  # the threshold as it would be typed: '0.22', '>5000' or 'probable'

    @classmethod
    def observed(cls, named: NamedCurve, vertex: int) -> "Rule":
        score = float(named.curve.thresholds[vertex - 1])
        return cls(named, score, named.marker.text(score))

    @classmethod
    def stated(cls, named: NamedCurve, typed: str) -> "Rule":
        return cls(named, *read_cutoff(named.marker, typed))

    @property
    def vertex(self) -> int:
        return vertex_at(self.named.curve, self.score)

    @property
    def condition(self) -> CutoffCondition:
        return CutoffCondition.of(self.named.marker, self.text)

    @property
    def short_text(self) -> str:
        """The threshold as it is printed. Typed back, it gives the same table."""
        return self.condition.short_value or self.text

    @property
    def sample(self) -> str:
        """' (men)' where there are several groups, and otherwise nothing."""
        name = self.named.name
        marker = self.named.marker.name
        return name.removeprefix(marker) if name == marker or name.startswith(f"{marker} (") else f" ({name})"

    @property
    def words(self) -> str:
        """'s100b >= 0.22', as the JSON has it."""
        return f"{self.named.marker.name} {self.condition.plain}{self.sample}"

    @property
    def label(self) -> str:
        """'s100b ≥ 0.22', as it is printed."""
        return f"{self.named.marker.name} {self.condition.printed}{self.sample}"

    def doubtful_limits(self) -> list[str]:
        """The detection limits whose true values could lie on either side of this cut-off."""
        marker = self.named.marker
        value = marker.sign * self.score
        limits = marker.numbers.limits
        return [name for at, name in limits.items() if (value < at if name[0] == "<" else value > at)]
