"""Two-by-two tables. glmer's Laplace approximation agrees with quadrature to within 1% on these data.

glmer(cbind(right, wrong) ~ 0 + sens + spec + (0 + sens + spec | study), family = binomial), and with sens:setting.
"""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest, chi2, t

import roctui
from roctui import InputError, Meta
from roctui.cli.main import main
from roctui.findings.faces import READER
from roctui.render.formats import render
from tests.system.printing import numbers_in, printed_rows, shows

REVIEW = roctui.read("example:review")
MEANS = np.array([1.7786550, 1.8671554])
COVARIANCE = np.array([[0.032942489, -0.012350717], [-0.012350717, 0.029649958]])
DEVIATIONS = np.array([0.51994115, 0.58920436])
ERRORS = np.sqrt(np.diag(COVARIANCE))
SIGNS = np.array([0, -1, 1])


def numbers(text):
    return [number for number, _ in numbers_in(text)]


def percents(side, errors=ERRORS, critical=None):
    return 100 * expit(MEANS[side] + SIGNS * (critical or t.ppf(0.975, 12)) * errors[side])


def refusal(frame, **parameters):
    with pytest.raises(InputError) as stop:
        Meta(**parameters).run(frame)
    return stop.value


@pytest.fixture(scope="module")
def result():
    return Meta(prevalence=0.1).run(REVIEW)


def test_the_printed_estimates_are_those_of_glmer(result):
    (row,) = printed_rows(result, "pooled")
    assert numbers(row["Sensitivity, % (95% CI)"]) == pytest.approx(percents(0), abs=0.12)
    assert numbers(row["Specificity, % (95% CI)"]) == pytest.approx(percents(1), abs=0.12)
    logits = np.random.default_rng(1).multivariate_normal(MEANS, COVARIANCE * 1e-6, 200_000)
    sensitivity, specificity = expit(logits).T
    positive, negative = sensitivity / (1 - specificity), (1 - sensitivity) / specificity
    for heading, ratio in {"LR+": positive, "LR−": negative, "Diagnostic odds ratio": positive / negative}.items():
        expected = ratio.mean() * np.exp(SIGNS * t.ppf(0.975, 12) * 1000 * np.log(ratio).std())
        assert numbers(row[f"{heading} (95% CI)"]) == pytest.approx(expected, rel=0.01, abs=0.006)
    (row,) = printed_rows(result, "heterogeneity")
    cells = [row[f"SD of logit {name}"] for name in ("sensitivity", "specificity")] + [row["Correlation of the logits"]]
    assert numbers(" ".join(cells)) == pytest.approx([*DEVIATIONS, -0.54665832], abs=0.005)
    predicted = percents(1, np.hypot(ERRORS, DEVIATIONS))
    assert numbers(row["Specificity in a new study, % (95% PI)"]) == pytest.approx(predicted, abs=0.2)


def test_the_answer_has_the_same_numbers(result):
    first, second, third = map(READER.word, result.answer)
    (value, *limits), specificity = percents(0), percents(1)
    assert numbers(first) == pytest.approx([14, value, 95, *limits, *specificity], abs=0.12)
    predicted = [percents(side, np.hypot(ERRORS, DEVIATIONS))[1:] for side in (0, 1)]
    assert numbers(second) == pytest.approx([95, *predicted[0], *predicted[1]], abs=0.25)
    missed, false_alarms = 100 - percents(0)[[0, 2, 1]], 9 * (100 - specificity[[0, 2, 1]])
    assert numbers(third) == pytest.approx([1000, 10, *missed, *false_alarms], abs=0.9)


def test_a_thousand_patients_add_up_and_default_to_the_median_prevalence():
    (row,) = Meta().run(REVIEW).tables["patients"].to_dict("records")
    assert row["prevalence"] == pytest.approx(((REVIEW.TP + REVIEW.FN) / REVIEW.iloc[:, 2:].sum(axis=1)).median())
    assert row["tp"] + row["fn"] + row["fp"] + row["tn"] == pytest.approx(1000)
    assert row["ppv"] == pytest.approx(row["tp"] / (row["tp"] + row["fp"]))
    assert row["npv_lower"] < row["npv"] == pytest.approx(row["tn"] / (row["tn"] + row["fn"]))


def test_each_study_is_binom_test_and_deeks_is_lm(result):
    first = printed_rows(result, "studies")[0]
    assert [first[heading] for heading in ("Study", "TP", "FP", "FN", "TN")] == ["Study A", "10", "3", "7", "46"]
    assert shows(first["Sensitivity, % (95% CI)"], 1000 / 17, 32.924715, 81.556304)
    assert shows(" ".join(printed_rows(result, "asymmetry")[0].values()), 10.0607087, 7.88483821, 12, 0.22611542)
    *counts, sensitivity, specificity = result.chart("forest").forest
    assert [column.cells[0] for column in counts] == [10, 3, 7, 46]
    assert (sensitivity.cells[0].value, specificity.cells[0].value) == (10 / 17, 46 / 49)
    assert [layer.x[0] for layer in result.chart().layers if layer.label == "Study"] == pytest.approx([3 / 49])


@pytest.mark.parametrize(
    ("parameters", "critical"), [({"level": 0.8}, t.ppf(0.9, 12)), ({"interval": "normal"}, 1.959964)]
)
def test_the_level_and_the_distribution_are_honoured(parameters, critical):
    tables = Meta(**parameters).run(REVIEW).tables
    assert 100 * tables["pooled"]["sensitivity_lower"][0] == pytest.approx(percents(0, critical=critical)[1], abs=0.08)
    exact = binomtest(10, 17).proportion_ci(parameters.get("level", 0.95))
    assert tables["studies"]["sensitivity_lower"][0] == pytest.approx(exact.low)
    without = Meta(omit=tables["leave_one_out"]["study"][0], **parameters).run(REVIEW).tables["pooled"]
    assert tables["leave_one_out"]["specificity_upper"][0] == pytest.approx(without["specificity_upper"][0], abs=1e-5)


def test_groups_are_compared_as_by_anova_of_glmer():
    result = Meta(group="setting").run(REVIEW)
    pooled = result.tables["pooled"]
    assert list(pooled["group"]) == ["hospital", "primary care"]
    assert logit(pooled["specificity"]).tolist() == pytest.approx([1.4934323, 2.2813580], abs=0.004)
    margin = logit(pooled["specificity"][0]) - logit(pooled["specificity_lower"][0])
    assert margin == pytest.approx(t.ppf(0.975, 11) * 0.19628961, rel=0.01)
    rows = printed_rows(result, "comparison")
    assert [float(row["Chi-square"]) for row in rows] == pytest.approx([7.7478, 0.0024, 6.0967], rel=0.01, abs=0.001)
    assert float(rows[0]["p"]) == pytest.approx(chi2.sf(7.7478, 2), abs=0.001)
    assert float(rows[0]["Corrected p"]) > 2 * float(rows[0]["p"])
    assert result.summary.endswith(f"p = {rows[0]['Corrected p']}).")
    difference = result.tables["differences"].iloc[1]
    assert difference["difference"] == pytest.approx(expit(1.4934323) - expit(2.2813580), abs=0.001)
    assert difference["difference_upper"] < 0 and difference["ratio_upper"] < 1


def test_separate_variances_are_separate_fits():
    together = Meta(group="setting", variances="separate").run(REVIEW).tables["pooled"]
    alone = Meta(where="setting = hospital").run(REVIEW).tables["pooled"]
    for field in ("sensitivity", "sensitivity_lower", "lr_positive_upper"):
        assert together[field][0] == pytest.approx(alone[field][0], rel=1e-4)


def test_under_four_studies_the_model_is_simpler_and_says_so():
    three = Meta().run(REVIEW.iloc[[0, 1, 3]])
    expected = 100 * expit(1.99359539 + SIGNS * t.ppf(0.975, 2) * 0.67497146)  # glmer, nAGQ = 25
    assert shows(printed_rows(three, "pooled")[0]["Sensitivity, % (95% CI)"], *expected)
    assert "too few studies" in three.summary and "Takwoingi" in three.methods
    two = Meta().run(REVIEW.head(2))
    expected = 100 * expit(logit(54 / 63) + SIGNS * 1.959964 * np.sqrt(1 / 54 + 1 / 9))
    assert shows(printed_rows(two, "pooled")[0]["Sensitivity, % (95% CI)"], *expected)
    assert "ignore heterogeneity" in two.summary
    assert "from 2 to" in str(refusal(REVIEW.head(1)))
    assert "at least 4" in str(refusal(REVIEW.head(3), model="bivariate"))


@pytest.mark.parametrize("changes", [{"FN": 0}, {"FN": 0, "FP": 0}, {"TP": 0}, {"TP": 9, "FN": 1, "FP": 2, "TN": 8}])
@pytest.mark.parametrize("group", [None, "setting"])
def test_extreme_tables_give_an_answer_that_says_so(changes, group):
    result = Meta(group=group).run(REVIEW.head(6).assign(**changes))
    assert "n/a" not in result.summary
    assert {"no errors", "variance of zero"} & {note.kind for note in result.remarks}
    assert render(result, "json") and render(result, "text")


def sparse_review(seed, small_study_gain=0.0):
    """Simulated: 40 studies of a nearly perfect test, most of which have an empty cell."""
    rng = np.random.default_rng(seed)
    cases = rng.integers(5, 40, 40)
    logits = rng.normal([3.2, 4.2], 0.3, (40, 2)) + small_study_gain * np.where(cases < 22, 1, -1)[:, None]
    tp, tn = rng.binomial(np.column_stack([cases, 4 * cases]), 1 / (1 + np.exp(-logits))).T
    return pd.DataFrame({"TP": tp, "FN": cases - tp, "FP": 4 * cases - tn, "TN": tn})


def test_empty_cells_alone_are_not_taken_for_an_asymmetric_funnel(result):
    results = [Meta(model="fixed").run(sparse_review(seed)) for seed in range(20)]
    tests = pd.concat([each.tables["asymmetry"] for each in results])
    assert (tests.p_plain < 0.05).sum() >= 8 and (tests.p < 0.05).sum() <= 3
    assert shows(printed_rows(results[0], "asymmetry")[0]["p"], tests.p.iloc[0])
    assert "parametric bootstrap" in results[0].methods and "bootstrap" not in result.methods
    assert "can tilt the funnel plot" in " ".join(results[0].notes) and not result.notes


def test_a_real_small_study_effect_is_found_among_empty_cells_in_any_order_of_rows():
    review = sparse_review(1, small_study_gain=1.0)
    result = Meta().run(review)
    assert "tended to report higher odds ratios than expected (bootstrapped Deeks's test" in " ".join(result.notes)
    assert Meta().run(review[::-1]).tables["asymmetry"].p[0] == pytest.approx(result.tables["asymmetry"].p[0])


def test_the_most_influential_study_is_offered_first(result):
    table = result.tables["leave_one_out"]
    pooled = result.tables["pooled"].iloc[0]
    changes = np.maximum(*(abs(table[field] - pooled[field]) for field in ("sensitivity", "specificity")))
    assert changes.is_monotonic_decreasing
    assert [offer.parameters["omit"][0] for offer in result.follow_ups] == list(table["study"])
    omitted = Meta(omit="study a").run(REVIEW)
    assert omitted.summary.startswith("Without Study A, across 13 studies")
    assert "no study called 'Nobody'" in str(refusal(REVIEW, omit="Nobody"))


def test_the_flow_counts_studies():
    frame = REVIEW.assign(TN=REVIEW.TN.mask(REVIEW.index == 3))
    (flow,) = Meta(where="FP > 3", omit="Study B").run(frame).flow
    assert (flow.unit, flow.read, flow.analysed) == ("study", 14, 11)
    assert flow.excluded == {"outside the filter": 1, "omitted in a sensitivity analysis": 1, "missing TN": 1}


@pytest.mark.parametrize("value", [-1, 2.5, np.inf])
def test_a_bad_count_names_its_row(value):
    frame = REVIEW.assign(FP=REVIEW.FP.astype(float).mask(REVIEW.index == 4, value))
    assert "Column 'FP', row 5" in str(refusal(frame))


def test_a_study_with_no_cases_names_its_row_and_can_be_omitted():
    frame = REVIEW.copy()
    frame.loc[2, ["TP", "FN"]] = 0
    stop = refusal(frame)
    assert "row 3" in str(stop) and "no cases" in str(stop)
    assert Meta(**stop.remedies[0].parameters).run(frame).flow[0].analysed == 13


def test_a_study_on_two_rows_is_not_two_studies():
    second = REVIEW.head(5).assign(test="B", FP=REVIEW.FP + 4)
    frame = pd.concat([REVIEW.assign(test="A"), second], ignore_index=True)
    stop = refusal(frame)
    assert "row 15: 'Study A' has 2 rows" in str(stop)
    by_test, independent = (Meta(**remedy.parameters).run(frame) for remedy in stop.remedies)
    assert by_test.flow[0].analysed == 14 and "5 studies contributed to more than one group" in " ".join(by_test.notes)
    assert independent.flow[0].analysed == 19 and "as independent studies" in " ".join(independent.notes)
    assert "has 2 rows" in str(refusal(frame, group="setting"))
    assert Meta(where="test = A").run(frame).flow[0].excluded == {}
    assert Meta(omit="Study A (2)").run(frame.head(15)).summary.endswith(Meta().run(REVIEW).summary[17:])
    assert "row 15: the study has no name" in str(refusal(frame.head(15).assign(study=REVIEW.study)))


def test_columns_are_found_by_their_names_and_a_year_tells_an_author_apart():
    names = {"TP": "True positives", "FP": "false_pos", "FN": "fn", "study": "First author"}
    frame = (
        REVIEW.replace({"Study B": "Study A"}).rename(columns=names).assign(year=2001 + REVIEW.index, cutoff=[3, 4] * 7)
    )
    result = Meta().run(frame)
    assert list(result.tables["studies"]["study"][:3]) == ["Study A 2001", "Study A 2002", "Study C"]
    assert result.summary == Meta().run(REVIEW[::-1]).summary
    assert "different thresholds" in " ".join(result.notes)


def test_an_option_of_another_layout_is_refused():
    with pytest.raises(InputError, match="`prevalence` does not apply"):
        Meta(auc="a", se="b", prevalence=0.1)
    assert "For published AUCs" in str(refusal(REVIEW.drop(columns="TP")))


def test_the_manuscript_speaks_of_studies(tmp_path):
    project, paper = str(tmp_path / "review.roc"), tmp_path / "paper.txt"
    assert main(["meta", "example:review", "--where", "FP > 3", "--save", project]) == 0
    assert main(["meta", project, "--like", "1", "--omit", "Study K", "--save", project]) == 0
    assert main(["report", project, "--manuscript", "-o", str(paper)]) == 0
    text = " ".join(paper.read_text(encoding="utf-8").split())
    assert "Of 14 studies" in text and "In an analysis without Study K" in text and "Forest plots of" in text
    assert "subject" not in text
