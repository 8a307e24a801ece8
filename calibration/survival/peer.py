"""`python -m calibration.survival.peer`: hold `survival` to riskRegression and R's survival on random data sets.

They have tied times and markers, missing values, light and heavy censoring, and in half of them a competing event.
Score has Kaplan-Meier weights, so roctui is given them too. A subject censored on the horizon is a control in roctui,
and in Score only if censored just after it.
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from calibration.page import DOCS, replace_section, table
from roctui import Survival

SETS = 120
EXACT = 1e-9  # the largest gap allowed in an estimate
CLOSE = 0.01  # and in a standard error, as a share of it
SCRIPT = """
suppressMessages({library(riskRegression); library(survival)}); data.table::setDTthreads(1)
data <- na.omit(read.csv(commandArgs(TRUE)[1]))
one <- function(d) {
  at <- d$at[1]
  later <- transform(d, time = time + 1e-4 * (status == 0 & time == at))
  found <- Score(list(a = d$a, b = -d$b), Hist(time, status) ~ 1, data = later, times = at, cause = 1,
                 metrics = "auc", null.model = FALSE)$AUC
  harrell <- concordance(Surv(time, status == 1) ~ a, d, reverse = TRUE)
  uno <- concordance(Surv(time, status == 1) ~ a, d, reverse = TRUE, timewt = "n/G2", ymax = at)
  c(found$score$AUC, -found$contrasts$delta.AUC, harrell$concordance, if (any(d$status == 2)) NA else uno$concordance,
    found$score$se, found$contrasts$se, sqrt(harrell$var * nrow(d) / (nrow(d) - 1)))
}
write.csv(format(t(sapply(split(data, data$set), one)), digits = 17), row.names = FALSE, quote = FALSE)
"""
ESTIMATES = ("area", "area, lower direction", "difference of areas", "Harrell's C", "Uno's C, no competing event")
ERRORS = tuple(f"standard error of {name} (relative)" for name in ESTIMATES[:4])


def data_set(number):
    rng = np.random.default_rng(number)
    size = int(np.exp(rng.uniform(np.log(80), np.log(1500))))
    severity = rng.standard_normal(size)
    times = np.stack(
        [
            rng.exponential(100 / rng.uniform(0.2, 1.2), size),
            rng.exponential(100 * np.exp(-rng.uniform(0, 1.2) * severity)),
            rng.exponential(250 if number % 2 else np.inf, size),
        ]
    )
    step = rng.choice([0.001, 1, 10])
    frame = pd.DataFrame({"set": number, "time": (np.ceil(times.min(axis=0) / step) * step).round(3)})
    frame["status"] = times.argmin(axis=0)
    frame["at"] = frame.time.quantile(rng.uniform(0.35, 0.75), interpolation="lower")
    for name, sign in (("a", 1), ("b", -1)):
        values = (sign * (severity + rng.standard_normal(size))).round(rng.choice([0, 4]))
        frame[name] = np.where(rng.random(size) < rng.choice([0, 0.05]), np.nan, values)
    return frame


def ours(frame):
    coding = {"time": "time", "outcome": "status", "case": "1", "censored": "0", "censoring": "km"}
    tables = Survival(markers=["a", "b"], lower="b", at=frame["at"].iloc[0], cutoff="0", **coding).run(frame).tables
    areas, pair, concordance = tables["auc"], tables["pairs"].iloc[0], tables["concordance"].iloc[0]
    estimates = [*areas.auc, pair.difference, concordance.harrell, concordance.uno]
    return [*estimates, *areas.se, pair.se, concordance.harrell_se]


def main():
    frames = [data_set(number) for number in range(SETS)]
    with tempfile.TemporaryDirectory() as folder:
        pd.concat(frames).to_csv(Path(folder, "data.csv"), index=False)
        Path(folder, "peer.R").write_text(SCRIPT)
        done = subprocess.run(["Rscript", "peer.R", "data.csv"], cwd=folder, capture_output=True, text=True, check=True)
    theirs = pd.read_csv(io.StringIO(done.stdout), skipinitialspace=True).to_numpy(dtype=float)
    gaps = np.abs(np.array([ours(frame) for frame in frames]) - theirs)
    gaps[:, len(ESTIMATES) :] /= theirs[:, len(ESTIMATES) :]
    largest = gaps.max(axis=0, where=~np.isnan(theirs), initial=0)
    rows = zip((*ESTIMATES, *ERRORS), map("{:.1e}".format, largest), strict=True)
    text = table(["quantity", f"largest gap in {SETS} data sets"], rows)
    print(text)
    if "--write" in sys.argv:
        replace_section(DOCS / "validation.md", "peer-survival", text)
    return int(not ((largest[: len(ESTIMATES)] <= EXACT).all() and (largest[len(ESTIMATES) :] <= CLOSE).all()))


if __name__ == "__main__":
    sys.exit(main())
