"""Binomial regression by Newton's method, for a block of resamples at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from roctui.engine.core.arrays import Floats

MOST_STEPS = 200
CACHED_CELLS = 20_000
LONGEST_STEP = 1.5  # on the link's scale; within it the likelihood is near enough to quadratic for Newton to climb
TOWARD_BOUND = 0.9  # the most of the way to a probability of 1 that a step may go, under a log link
NEAREST_BOUND = 1e-18  # a log probability nearer to zero would be divided by
LARGEST_EXPONENT = 300  # its exponential can still be squared
LARGEST_PROBIT = 30  # further out, the normal tail underflows
LEAST_CURVATURE = 1e-15  # keeps the information invertible where every probability rounds to 0 or 1
DIAGONAL_LIFT = 1e-14  # does the same for columns that a resample makes collinear


@dataclass(frozen=True)
class Link:
    forward: Callable[[Floats], Floats]
    inverse: Callable[[Floats], Floats]
    # The log-likelihood's slope and its negative curvature, from the linear predictor and the share of successes.
    derivatives: Callable[[Floats, Floats], tuple[Floats, Floats]]
    is_bounded: bool = False  # the linear predictor must stay below zero


def _probit(eta: Floats, share: Floats) -> tuple[Floats, Floats]:
    # By symmetry everything is worked out for the small tail, which keeps its precision.
    size = np.minimum(np.abs(eta), LARGEST_PROBIT)
    tail = ndtr(-size)
    density = np.exp(-0.5 * size * size) / np.sqrt(2 * np.pi)
    rare = np.where(eta > 0, 1 - share, share)
    small = density / tail
    large = density / (1 - tail)
    away = (1 - rare) * large
    toward = rare * small
    return np.where(eta > 0, away - toward, toward - away), away * (large + size) + toward * (small - size)


def _logit(eta: Floats, share: Floats) -> tuple[Floats, Floats]:
    chance = expit(eta)
    return share - chance, chance * (1 - chance) + LEAST_CURVATURE


def _log(eta: Floats, share: Floats) -> tuple[Floats, Floats]:
    odds = 1 / np.expm1(np.clip(-eta, NEAREST_BOUND, LARGEST_EXPONENT))
    return share - (1 - share) * odds, (1 - share) * odds * (1 + odds)


def _poisson(eta: Floats, share: Floats) -> tuple[Floats, Floats]:
    mean = np.exp(np.clip(eta, -LARGEST_EXPONENT, LARGEST_EXPONENT))
    return share - mean, mean


LINKS = {
    "probit": Link(ndtri, ndtr, _probit),
    "logit": Link(logit, expit, _logit),
    "log": Link(np.log, lambda eta: np.exp(np.minimum(eta, 0)), _log, is_bounded=True),
}
# The same log-linear model under a Poisson working variance (Zou 2004), which does not bound the predictor.
UNBOUNDED_LOG = Link(np.log, LINKS["log"].inverse, _poisson)


@dataclass(frozen=True, eq=False)
class Binomial:
    """The predictor of group g at point t is `groups[g] · β + points[t] · α`. Coefficients are β, then α."""

    groups: Floats  # groups × terms, the intercept first
    points: Floats  # points × further terms, of which there may be none
    link: Link

    def start(self) -> Floats:
        coefficients = np.zeros(self.groups.shape[1] + self.points.shape[1])
        coefficients[0] = self.link.forward(np.array(0.5))
        return coefficients

    def predictor(self, coefficients: Floats) -> Floats:
        terms = self.groups.shape[1]
        of_groups = coefficients[:, :terms] @ self.groups.T
        of_points = coefficients[:, terms:] @ self.points.T
        return np.asarray(of_groups[:, :, None] + of_points[:, None])

    def fit(self, shares: Floats, weights: Floats, start: Floats, *, pull: float, tolerance: float) -> Floats:
        """Coefficients for resamples × groups × points `shares`, or NaN where they do not settle.

        Every share is pulled toward one half by `pull`. That keeps the coefficients finite when a resample
        separates, and is the barrier that holds a log link's probabilities below 1.
        Fitting stops once a step gains less than `tolerance` in log-likelihood for each point.
        """
        shares = shares * (1 - pull) + pull / 2
        found = np.tile(start, (len(weights), 1))
        moving = np.arange(len(weights))
        for number in range(MOST_STEPS):
            eta = self.predictor(found[moving] if number else start[None])
            step, gain = self._newton(eta, shares[moving], weights[moving])
            change = self.predictor(step)
            excess = np.abs(change).max(axis=(1, 2)) / LONGEST_STEP
            if self.link.is_bounded:
                excess = np.maximum(excess, (change / np.maximum(-eta, NEAREST_BOUND)).max(axis=(1, 2)) / TOWARD_BOUND)
            found[moving] += step / np.maximum(excess, 1)[:, None]
            moving = moving[gain > tolerance * len(self.points)]
            if not len(moving):
                break
        found[moving] = np.nan
        return found

    def one_step(self, shares: Floats, weights: Floats, start: Floats) -> Callable[[Floats, Floats], Floats]:
        """A function that takes resamples' shares and weights one step of Newton's method away from `start`.

        The information stays that of the `shares` and `weights` given here, so the step is linear in a resample's
        counts. In a large sample that serves as well as a whole fit (Andrews 2002).
        """
        eta = self.predictor(start[None])
        # Both derivatives are linear in the share of successes.
        slopes, curvatures = self._derivatives(eta, np.stack([np.zeros_like(eta[0]), np.ones_like(eta[0])]))
        if_none = slopes[0]
        gain = slopes[1] - slopes[0]
        curvature = (1 - shares) * curvatures[0] + shares * curvatures[1]
        inverse = np.linalg.inv(self._information(curvature * weights[..., None])[0])

        def stepped(shares: Floats, weights: Floats) -> Floats:
            return np.asarray(start + self._score(if_none + shares * gain, weights) @ inverse)

        return stepped

    def _newton(self, eta: Floats, shares: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The step, and twice the log-likelihood that it is expected to gain."""
        slope, curvature = self._derivatives(eta, shares)
        score = self._score(slope, weights)
        step = np.linalg.solve(self._information(curvature * weights[..., None]), score[..., None])[..., 0]
        return np.asarray(step, dtype=float), np.einsum("ij,ij->i", step, score)

    def _derivatives(self, eta: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Those of the link, for a few groups at a time, so that its many arrays stay in the processor's cache."""
        slope = np.empty(shares.shape)
        curvature = np.empty(shares.shape)
        size = max(1, CACHED_CELLS // shares[:, 0].size)
        for start in range(0, shares.shape[1], size):
            some = slice(start, start + size)
            slope[:, some], curvature[:, some] = self.link.derivatives(eta[:, some], shares[:, some])
        return slope, curvature

    def _score(self, slope: Floats, weights: Floats) -> Floats:
        by_group = weights * slope.sum(axis=2)
        by_point = (weights[:, None] @ slope)[:, 0]
        return np.hstack([by_group @ self.groups, by_point @ self.points])

    def _information(self, curvature: Floats) -> Floats:
        of_groups = (curvature.sum(axis=2)[:, None] * self.groups.T) @ self.groups
        mixed = self.groups.T @ (curvature @ self.points)
        of_points = (curvature.sum(axis=1)[:, None] * self.points.T) @ self.points
        information = np.block([[of_groups, mixed], [mixed.mT, of_points]])
        return np.asarray(information * (1 + DIAGONAL_LIFT * np.eye(information.shape[1])))
