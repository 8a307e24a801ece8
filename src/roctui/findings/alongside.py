"""The findings of two runs of one analysis side by side: before and after an update, or primary and sensitivity."""

from collections.abc import Sequence

from roctui.findings.estimate import Estimate, Verdict

_FROM_CLOSEST = (("measure", "marker", "at"), ("measure", "marker", "setting"), ("measure",))


def name_of(estimate: Estimate) -> str:
    """'Sensitivity of crib (≥ 8)', or 'Difference in AUC, crib − ntiss'."""
    is_contrast = " − " in estimate.marker or " / " in estimate.marker
    name = (", " if is_contrast else " of ").join(filter(None, [estimate.measure.heading, estimate.marker]))
    return f"{name} ({estimate.at})" if estimate.at else name


def counterparts(first: Sequence[Estimate], second: Sequence[Estimate]) -> list[Estimate | None]:
    """For each of the `first`, the one of the `second` that estimates the same thing, if any does.

    A cut-off that was chosen from the data, or a panel's markers, may differ between the runs. Estimates are then
    matched only where neither run has another that could be meant.
    """
    matches: list[Estimate | None] = [None] * len(first)
    for attributes in _FROM_CLOSEST:
        waiting = [place for place, match in enumerate(matches) if match is None]
        unused = [other for other in second if not any(other is match for match in matches)]
        for place in waiting:
            rivals = [each for each in waiting if _agree(first[each], first[place], attributes)]
            candidates = [other for other in unused if _agree(other, first[place], attributes)]
            is_other_marker = attributes == ("measure",) and len({each.marker for each in first}) > 1
            if len(candidates) == len(rivals) == 1 and not is_other_marker:
                matches[place] = candidates[0]
            elif len(candidates) == len(rivals) and "at" in attributes:
                matches[place] = candidates[rivals.index(place)]
    return matches


def _agree(one: Estimate, other: Estimate, attributes: Sequence[str]) -> bool:
    return all(getattr(one, name) == getattr(other, name) for name in attributes)


def changed_verdicts(
    before: Sequence[Verdict], after: Sequence[Verdict]
) -> list[tuple[Verdict | None, Verdict | None]]:
    """The claims that were reported to hold in one run and not in the other. A run may not mention a claim at all."""
    earlier = {verdict.claim: verdict for verdict in before}
    later = {verdict.claim: verdict for verdict in after}
    pairs = [(earlier.get(claim), later.get(claim)) for claim in earlier | later]
    return [(old, new) for old, new in pairs if bool(old and old.holds) != bool(new and new.holds)]
