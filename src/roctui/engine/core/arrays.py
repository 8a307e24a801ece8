"""The array types of the engine, and the arithmetic on them that every family needs."""

import math
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Arrays = TypeVar("Arrays", bound=Any)  # a dataclass whose fields are all arrays


def quotient(numerator: Floats | Ints, denominator: Floats | Ints, otherwise: float = math.nan) -> Floats:
    """The quotient wherever the denominator is above zero."""
    quotients = np.full(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)), otherwise, dtype=float)
    return np.asarray(np.divide(numerator, denominator, out=quotients, where=denominator > 0))


def running_totals(values: Floats) -> Floats:
    """The sums of the first 0, 1, 2, ... of the values, along the last axis."""
    totals = np.empty((*values.shape[:-1], values.shape[-1] + 1))
    totals[..., 0] = 0
    np.cumsum(values, axis=-1, out=totals[..., 1:])
    return totals


def end_to_end(blocks: Sequence[Arrays]) -> Arrays:
    """One record whose arrays are those of all the blocks, joined."""
    names = [field.name for field in fields(blocks[0])]
    arrays = {name: np.concatenate([getattr(block, name) for block in blocks]) for name in names}
    joined: Arrays = type(blocks[0])(**arrays)
    return joined
