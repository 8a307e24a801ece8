"""The resampling core: sort once, turn each draw into counts, and work on a block of draws at a time."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from roctui.engine.core.arrays import Bools, Floats, Ints
from roctui.engine.core.curve import Tally
from roctui.engine.core.plan import Plan, in_blocks
from roctui.engine.core.sample import Sample
from roctui.engine.core.verification import Verification

SAME_STATISTIC = 1e-9  # relative: a resample that equals the data may differ from them by rounding


def bootstrap(
    samples: Sequence[Sample],
    statistic: Callable[[list[Tally]], Floats],
    plan: Plan,
    *,
    bayesian: bool = False,
    keep_levels: bool = False,
) -> Floats:
    """Stack `statistic` over resamples that follow the design.

    Cases and controls are drawn separately, paired markers by subject, clusters whole, and samples apart.
    Under partial verification the whole cohort is drawn, and the chances of verification are estimated again.
    Samples that have the same controls share each draw of them. Any other overlap is not honoured, so the
    resamples of such samples describe each curve, and not their differences.
    `statistic` gets a block of resamples as one tally for each curve, and returns a row for each resample.
    A tally's levels are runs of one true state, unless `keep_levels` keeps them in step with `Curve.thresholds`.
    `bayesian` draws flat Dirichlet weights (Gu, Ghosal and Roy 2008) in place of counts.
    """
    drawers = [_Drawer(sample.canonical, bayesian, keep_levels) for sample in samples]
    share_controls = have_same_controls(samples)

    def work(rng: np.random.Generator, size: int) -> Floats:
        if not share_controls:
            return statistic([tally for drawer in drawers for tally in drawer.draw(rng, size)])
        first = drawers[0].sample
        controls = draw_counts(rng, size, first.weights[~first.is_case], bayesian=bayesian)
        if first.sampling is not None:
            controls *= first.sampling[~first.is_case]
        return statistic([tally for drawer in drawers for tally in drawer.draw_against(rng, controls)])

    return in_blocks(plan, sum(drawer.cells for drawer in drawers), work)


def bootstrap_areas(samples: Sequence[Sample], plan: Plan, *, bayesian: bool = False) -> Floats:
    """Resamples × curves: the AUCs of resamples like those that `bootstrap` draws, in about a third of its time."""
    drawers = [_Drawer(sample.canonical, bayesian, keep_levels=False) for sample in samples]
    if have_same_controls(samples) or not all(drawer.by_subject for drawer in drawers):
        return bootstrap(samples, lambda tallies: np.column_stack([t.area for t in tallies]), plan, bayesian=bayesian)

    def work(rng: np.random.Generator, size: int) -> Floats:
        return np.column_stack([areas for drawer in drawers for areas in drawer.draw_areas(rng, size)])

    return in_blocks(plan, sum(drawer.cells for drawer in drawers), work)


def have_same_controls(samples: Sequence[Sample]) -> bool:
    """Whether several samples, with no clusters, set their cases against the very same controls and values."""
    first = samples[0]
    if len(samples) == 1 or first.identities is None or first.clusters is not None or first.verification is not None:
        return False
    return all(
        sample.identities is not None
        and np.array_equal(sample.identities[~sample.is_case], first.identities[~first.is_case])
        and np.array_equal(sample.scores[:, ~sample.is_case], first.scores[:, ~first.is_case])
        for sample in samples
    )


def draw_counts(rng: np.random.Generator, size: int, counts: Ints, *, bayesian: bool = False) -> Floats:
    """`size` resamples of the subjects that `counts` tallies, as new counts with the same total."""
    total = int(counts.sum())
    rows = len(counts)
    if bayesian:
        gammas = rng.standard_exponential((size, rows)) if total == rows else rng.standard_gamma(counts, (size, rows))
        return np.asarray(gammas * (total / gammas.sum(axis=1, keepdims=True)))
    if _is_heavily_tied(counts):
        return rng.multinomial(total, counts / total, size).astype(float)
    drawn = rng.integers(total, size=(size, total))
    return _count(drawn if total == rows else np.repeat(np.arange(rows), counts)[drawn], rows)


def draw_weights(rng: np.random.Generator, size: int, sample: Sample, *, bayesian: bool = False) -> Floats:
    """`size` resamples of a sample in canonical order, as how much of the population each row stands for."""
    if sample.verification is not None:
        return _draw_verified(rng, size, sample.verification, sample.is_case, bayesian)
    counts = _draw_subjects(rng, size, sample, bayesian)
    return counts if sample.sampling is None else counts * sample.sampling


def _draw_verified(rng: np.random.Generator, size: int, cohort: Verification, is_case: Bools, bayesian: bool) -> Floats:
    """The cohort is drawn as one, since nobody's class was known when it was recruited."""
    resamples = np.empty((size, len(cohort.counts)))
    wanted = np.arange(size)
    while len(wanted):  # a resample with no case or no control has no curve, and is drawn again
        if cohort.clusters is None:
            resamples[wanted] = draw_counts(rng, len(wanted), cohort.counts, bayesian=bayesian)
        else:
            ones = np.ones(int(cohort.clusters.max()) + 1, dtype=np.int64)
            times = draw_counts(rng, len(wanted), ones, bayesian=bayesian)
            resamples[wanted] = times[:, cohort.clusters] * cohort.counts
        held = resamples[wanted][:, cohort.members] > 0
        lacks_cases = is_case.any() & ~held[:, is_case].any(axis=1)
        lacks_controls = ~is_case.all() & ~held[:, ~is_case].any(axis=1)
        wanted = wanted[lacks_cases | lacks_controls]
    # A stratum that drew none of its verified subjects keeps those that it has in the data.
    is_unverified = cohort.stratum_totals(resamples * cohort.is_verified) == 0
    is_drawn = cohort.stratum_totals(resamples) > 0
    resamples += (is_unverified & is_drawn & cohort.is_verified) * cohort.counts
    return cohort.weights_in(resamples if cohort.sampling is None else resamples * cohort.sampling)


def _draw_subjects(rng: np.random.Generator, size: int, sample: Sample, bayesian: bool) -> Floats:
    weights = np.empty((size, len(sample.is_case)))
    if sample.clusters is None:
        for rows in (~sample.is_case, sample.is_case):
            weights[:, rows] = draw_counts(rng, size, sample.weights[rows], bayesian=bayesian)
        return weights
    has_case = np.bincount(sample.clusters, sample.is_case) > 0
    has_control = np.bincount(sample.clusters, ~sample.is_case) > 0
    times = np.empty((size, len(has_case)))
    # Clusters of cases, of controls and of both are drawn apart, so that no resample lacks a class.
    for kind in (has_case & ~has_control, has_control & ~has_case, has_case & has_control):
        if kind.any():
            times[:, kind] = draw_counts(rng, size, np.ones(kind.sum(), dtype=np.int64), bayesian=bayesian)
    return times[:, sample.clusters] * sample.weights


def percentile_interval(draws: Floats, level: float) -> tuple[Floats, Floats]:
    """The central `level` of the draws, along the first axis."""
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0, method="weibull")
    return lower, upper


def widening(samples: Sequence[Sample]) -> float:
    """Undoes the bootstrap's narrowness: its variance has the divisor m where m - 1 belongs."""
    fewest = _fewest(samples)
    return float(np.sqrt(fewest / (fewest - 1)))


def small_sample_z(level: float, samples: Sequence[Sample]) -> float:
    """How many bootstrap errors cover `level`, allowing for their narrowness and Student's t (Hesterberg 2015)."""
    return widening(samples) * float(stdtrit(_fewest(samples) - 1, (1 + level) / 2))


def small_sample_level(level: float, samples: Sequence[Sample]) -> float:
    """The level of Hesterberg's (2015) expanded percentile interval, which covers `level` in small samples."""
    return float(2 * ndtr(small_sample_z(level, samples)) - 1)


def _fewest(samples: Sequence[Sample]) -> float:
    return max(2, min(min(sample.effective_units) for sample in samples))


def resampling_p(draws: Floats, observed: float) -> float:
    """The share of draws at least as large as the observed statistic, which counts as one of them."""
    return float((1 + np.count_nonzero(draws >= observed * (1 - SAME_STATISTIC))) / (1 + len(draws)))


def percentile_p(draws: Floats, null: float) -> float:
    """Two-sided: one less the level at which `percentile_interval` just reaches `null`."""

    def rank_from_below(rising: Floats, value: float) -> float:
        at_or_below = int(np.searchsorted(rising, value, side="right"))
        if at_or_below in (0, len(rising)):
            return max(at_or_below, 1)
        below, above = rising[at_or_below - 1 : at_or_below + 1]
        return at_or_below + float((value - below) / (above - below))

    rising = np.sort(draws)
    rank = min(rank_from_below(rising, null), rank_from_below(-rising[::-1], -null))
    return min(1.0, 2 * rank / (len(draws) + 1))


def _is_heavily_tied(counts: Ints) -> bool:
    # One binomial variate a row costs about as much as drawing eight subjects.
    return bool(counts.sum() > 8 * len(counts))


def _count(levels: Ints, width: int, weights: Floats | None = None) -> Floats:
    """A histogram of each row of `levels`."""
    size = len(levels if weights is None else weights)
    flat = (levels + width * np.arange(size)[:, None]).ravel()
    totals = np.bincount(flat, None if weights is None else weights.ravel(), size * width)
    return totals.reshape(size, width).astype(float, copy=False)


def _times_drawn(rng: np.random.Generator, size: int, subjects: int) -> Ints:
    """Subjects × resamples, so that reordering the subjects copies whole rows."""
    narrowest = np.uint16 if subjects < 2**16 else np.uint32  # one random word then gives several draws
    cells = rng.integers(subjects, size=(subjects, size), dtype=narrowest).astype(np.int64)
    cells *= size
    cells += np.arange(size)
    return np.bincount(cells.ravel(), minlength=subjects * size).reshape(subjects, size)


class _Drawer:
    """Draws blocks of tallies from one canonical sample."""

    def __init__(self, sample: Sample, bayesian: bool, keep_levels: bool) -> None:
        self.sample = sample
        self.bayesian = bayesian
        self.levels = [curve.level if keep_levels else curve.runs()[curve.level] for curve in sample.curves]
        self.widths = [int(level.max()) + 1 for level in self.levels]
        is_simple = sample.clusters is None and not sample.is_weighted
        self.by_subject = is_simple and not bayesian and not _is_heavily_tied(sample.weights)
        times = sample.weights if self.by_subject else np.ones_like(sample.weights)
        cases = sample.is_case
        self.case_levels = [np.repeat(level[cases], times[cases]) for level in self.levels]
        self.control_levels = [np.repeat(level[~cases], times[~cases]) for level in self.levels]
        self.cells = max(int(times.sum()), sum(self.widths), 100)
        if sample.verification is not None:
            self.cells = max(self.cells, len(sample.verification.counts))

    def draw(self, rng: np.random.Generator, size: int) -> list[Tally]:
        if not self.by_subject:
            weights = draw_weights(rng, size, self.sample, bayesian=self.bayesian)
            first_case = len(self.control_levels[0])
            return self._weighted(weights[:, first_case:], weights[:, :first_case])
        cases = self._subjects(rng, size, self.case_levels)
        controls = self._subjects(rng, size, self.control_levels)
        return [Tally(*pair) for pair in zip(cases, controls, strict=True)]

    def draw_areas(self, rng: np.random.Generator, size: int) -> list[Floats]:
        """The subjects are counted once for all the markers. Each control then looks up the cases that outrank it."""
        cases = len(self.case_levels[0])
        controls = len(self.control_levels[0])
        case_counts = _times_drawn(rng, size, cases)
        control_counts = _times_drawn(rng, size, controls)
        # How many are drawn of none of the cases, of the highest, of the two highest, and so on.
        highest_cases = np.zeros((cases + 1, size), dtype=np.int64)
        areas = []
        for falling, above, at_or_above in self._case_ranks:
            np.cumsum(case_counts.take(falling, axis=0), axis=0, out=highest_cases[1:])
            wins = np.einsum("ij,ij->j", highest_cases.take(above, axis=0), control_counts)
            if (above != at_or_above).any():
                wins = (wins + np.einsum("ij,ij->j", highest_cases.take(at_or_above, axis=0), control_counts)) / 2
            areas.append(wins / (cases * controls))
        return areas

    @cached_property
    def _case_ranks(self) -> list[tuple[Ints, Ints, Ints]]:
        """For each marker: the cases from the highest down, and how many lie above each control, and at or above it."""
        ranks = []
        for of_cases, of_controls, width in zip(self.case_levels, self.control_levels, self.widths, strict=True):
            at_level = np.bincount(of_cases, minlength=width)
            at_or_above = at_level.cumsum()
            ranks.append((np.argsort(of_cases), (at_or_above - at_level)[of_controls], at_or_above[of_controls]))
        return ranks

    def draw_against(self, rng: np.random.Generator, control_weights: Floats) -> list[Tally]:
        """Draws the cases, for controls that are already drawn."""
        sample = self.sample
        case_weights = draw_counts(rng, len(control_weights), sample.weights[sample.is_case], bayesian=self.bayesian)
        if sample.sampling is not None:
            case_weights *= sample.sampling[sample.is_case]
        return self._weighted(case_weights, control_weights)

    def _subjects(self, rng: np.random.Generator, size: int, levels: list[Ints]) -> list[Floats]:
        drawn = rng.integers(len(levels[0]), size=(size, len(levels[0])))
        return [_count(level.take(drawn), width) for level, width in zip(levels, self.widths, strict=True)]

    def _weighted(self, case_weights: Floats, control_weights: Floats) -> list[Tally]:
        cases = self.sample.is_case
        return [
            Tally(_count(level[cases], width, case_weights), _count(level[~cases], width, control_weights))
            for level, width in zip(self.levels, self.widths, strict=True)
        ]
