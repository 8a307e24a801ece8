"""Running sums along the last axis, which holds the rows in the order of time."""

import numpy as np

from roctui.engine.core.arrays import Floats, Ints


def sum_before(values: Floats) -> Floats:
    """For each row, the sum over the rows before it."""
    sums = np.zeros(values.shape)
    np.cumsum(values[..., :-1], axis=-1, out=sums[..., 1:])
    return sums


def sum_after(values: Floats) -> Floats:
    """For each row, the sum over the rows after it."""
    return sum_before(values[..., ::-1])[..., ::-1]


def sums_from(values: Floats) -> Floats:
    """The sum from each row onwards, followed by a zero for the place after the last row."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    np.cumsum(values[..., ::-1], axis=-1, out=sums[..., -2::-1])
    return sums


def cluster_totals(values: Floats, clusters: Ints) -> Floats:
    """The sum over the rows of each cluster. The clusters are numbered 0, 1, 2, ..., and none is empty."""
    order = np.argsort(clusters, kind="stable")
    starts = np.flatnonzero(np.diff(clusters[order], prepend=-1))
    return np.add.reduceat(values[..., order], starts, axis=-1)
