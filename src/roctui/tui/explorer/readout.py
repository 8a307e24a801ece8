"""The numbers at the present cut-off: the headline, the two-by-two table, the measures and the optima."""

import math

from textual.content import Content

from roctui.analyses.shared.two_by_two import MEASURES, RuleEstimates
from roctui.analyses.thresholds.cutoff.explorer import Explorer
from roctui.analyses.thresholds.cutoff.rules import Rule
from roctui.findings import rounding
from roctui.findings.estimate import Estimate
from roctui.tui.dialogs import plain
from roctui.tui.explorer.classes import CASES, CONTROLS, KEYS

LABELS = {name: measure.heading for name, measure in MEASURES.items()} | {"odds_ratio": "Odds ratio"}
VALUE_WIDTH = 6
INTERVAL_WIDTH = len(" (0.000 to 0.000) ")
SHORTEST_TRACK = 6  # cells, on which an interval can be drawn


def headline(model: Explorer, place: str, width: int, *, ascii: bool) -> Content:
    """`place` says which of several curves this is. In ASCII the sign is spelled out, or ≥ would become >."""
    rule = model.rule
    youden = rounding.number(model.accuracy["youden"].value)
    remarks = [f"Youden {youden}"]
    if model.is_weighted:
        remarks.append("weighted")
    if model.shape.logarithmic:
        remarks.append("log axis")
    right = Content("   ".join(remarks) + place)
    sign = rule.condition.sign if ascii else rule.condition.printed_sign
    condition = f"{sign} {rule.condition.printed_value}"
    words = f" {rule.named.marker.name} {condition}{rule.sample} "
    left = Content("Positive if ") + plain(words).stylize("bold reverse")
    if left.cell_length + right.cell_length >= width:
        return plain(f" {condition} ").stylize("bold reverse") + " " + plain(model.named.name)
    return left + right.pad_left(width - left.cell_length - right.cell_length)


def two_by_two(model: Explorer, roomy: bool) -> Content:
    table = model.accuracy.table
    digits = max(5, len(f"{max(table.tp + table.fn, table.fp + table.tn):,}"))
    if roomy:
        digits += 3
    bar = "─" * (digits + 4)

    def rule(left: str, middle: str, right: str) -> Content:
        return Content.styled(f"{'':9}{left}{bar}{middle}{bar}{right}", "dim")

    def row(test: str, *cells: tuple[int, str]) -> Content:
        parts: list[str | tuple[str, str]] = [f"{test:9}", ("│", "dim")]
        for (count, name), colour in zip(cells, (CASES, CONTROLS), strict=True):
            parts += [(f"{count:{digits},}", f"bold {colour}"), (f" {name} │", "dim")]
        return Content.assemble(*parts, f" {cells[0][0] + cells[1][0]:,}" if roomy else "")

    lines = [
        Content.assemble(" " * 10, ("Cases".center(len(bar) + 1), CASES), ("Controls".center(len(bar)), CONTROLS)),
        rule("┌", "┬", "┐"),
        row("Positive", (table.tp, "TP"), (table.fp, "FP")),
        rule("├", "┼", "┤"),
        row("Negative", (table.fn, "FN"), (table.tn, "TN")),
        rule("└", "┴", "┘"),
    ]
    totals = Content(f"{'':10}{table.tp + table.fn:{digits},}{'':5}{table.fp + table.tn:{digits},}")
    return Content("\n").join([*lines, totals] if roomy else lines)


def measures(rule: RuleEstimates, prevalence: float | None, width: int, height: int) -> Content:
    """As many as there are rows for. Where there is room, a proportion and its interval are drawn from 0 to 100%."""
    labels = {
        name: f"{label} at {100 * prevalence:.3g}%" if prevalence and name in ("ppv", "npv") else label
        for name, label in list(LABELS.items())[:height]
    }
    left = max(map(len, labels.values()), default=0) + 1
    room = width - left - VALUE_WIDTH - 1 - INTERVAL_WIDTH
    lines = []
    for name, label in labels.items():
        estimate = rule[name]
        line = Content.assemble(label.ljust(left), (format(estimate).rjust(VALUE_WIDTH), "bold"), " ")
        if room >= SHORTEST_TRACK:
            is_drawn = estimate.measure.scale == "percent" and not math.isnan(estimate.value)
            colour = {"sensitivity": CASES, "specificity": CONTROLS}.get(name, "")
            line += _track(estimate, room, colour) if is_drawn else " " * room
        if estimate.has_interval:
            scale = estimate.measure.scale
            ends = (rounding.number(end, scale, estimate.shown_decimals) for end in (estimate.lower, estimate.upper))
            line += Content.styled(f" ({' to '.join(ends)})", "dim")
        lines.append(line)
    return Content("\n").join(lines)


def _track(estimate: Estimate, cells: int, colour: str) -> Content:
    ends = (estimate.lower, estimate.value, estimate.upper) if estimate.has_interval else (estimate.value,) * 3
    low, at, high = (round(end * (cells - 1)) for end in ends)
    span = "━" * (at - low) + "●" + "━" * (high - at)
    return Content.assemble(("·" * low, "dim"), (span, colour), ("·" * (cells - 1 - high), "dim"))


def optimum_names(model: Explorer) -> dict[str, str]:
    minimum = {name: f"{100 * model.targets[f'min_{name}']:g}%" for name in ("sensitivity", "specificity")}
    names = {"youden": "Youden", "closest": "Closest", "cost": "Lowest cost"}
    return names | {"sensitivity": f"Sens. {minimum['sensitivity']}", "specificity": f"Spec. {minimum['specificity']}"}


def optimum_buttons(model: Explorer, width: int) -> list[Content]:
    """Each criterion with its key, lit where the present cut-off is its best, and with its value where that fits."""
    met = model.met
    choices: list[Content] = []
    for with_values in (True, False):
        choices = []
        for name, label in optimum_names(model).items():
            best = model.optima[name]
            if best and with_values:
                label += f": {Rule.observed(model.named, model.vertex if name in met else best[0]).text}"
            if len(best) > 1:
                label += f" ({len(best):,} tied)"
            button = Content.assemble(" ", (KEYS[name], "bold $text-accent"), " ", plain(label), " ")
            if name in met:
                button = Content.styled(button.plain, "bold reverse")
            elif not best:
                button = Content.styled(button.plain, "dim")
            choices.append(button + " ")
        if sum(choice.cell_length for choice in choices) <= width:
            break
    return choices
