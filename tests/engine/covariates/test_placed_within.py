import numpy as np

from roctui.engine.covariates.placements import Placements


def test_a_case_is_within_every_rate_at_or_above_its_placement():
    rng = np.random.default_rng(1)
    in_102nds = np.column_stack([[0, 102, 2], rng.integers(0, 103, (3, 40))])
    placements = in_102nds / 102
    cases = rng.permutation(41)
    within = Placements(placements, placements, np.ones_like(placements)).is_within(51, cases)
    assert (within == (in_102nds[:, cases, None] <= 2 * np.arange(1, 51))).all()
