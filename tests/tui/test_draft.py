"""The wizard's proposals and answers, without its screen."""

import shlex

import numpy as np
import pandas as pd
import pytest

from roctui.analyses import CATALOGUE
from roctui.analyses.core.analysis import build
from roctui.analyses.core.suggesting import suggested
from roctui.cli.parser import parse
from roctui.data.propose import profiles
from roctui.data.sheet import Sheet
from roctui.data.sheet.structure import Filter, SetRoles
from roctui.errors import InputError
from roctui.project.memory import Memory
from roctui.project.model import Project
from roctui.project.source import open_source
from roctui.tui.wizard import checks, obvious, questions
from roctui.tui.wizard.answers import answer
from roctui.tui.wizard.draft import Draft


def memory_of(source):
    return Memory(Project(Sheet.from_frame(source)) if isinstance(source, pd.DataFrame) else open_source(str(source)))


def filled(name, memory, layout=None, **answers):
    """A draft taken through its steps. `lower__x` answers the row 'lower:x'."""
    draft = Draft(name, memory)
    draft.choose(layout or draft.layout.name)
    for row, value in answers.items():
        answer(draft, row.replace("__", ":"), value)
    obvious.fill_in(draft)
    return draft


def command(draft):
    checks.require_variables(draft)
    checks.require_details(draft)
    return draft.analysis().command().removeprefix("roctui ")


def confirm(memory, draft):
    memory.keep(draft.name, draft.analysis().parameters())


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        ("example:neonatal", "compare", "compare -m crib -m snap -m snappe -m ntiss -y death"),
        ("example:hospitals", "compare", "compare -m score -y death --group hospital"),
        ("example:hospitals", "roc", "roc -m score -y death"),
        ("example:cardio", "adjust", "adjust -m bmi -y risk -c age"),
        ("side-by-side.csv", "roc", "roc --case-column patients --control-column volunteers"),
        ("ordinal-text.csv", "roc", "roc -m rating -y y --order rating=none,mild,moderate,severe"),
        ("large-n-counts.csv", "roc", "roc -m x -y y --count count"),
        ("clustered.csv", "cutoff", "cutoff -m x -y y --cluster patient"),
        ("typed-labels.csv", "roc", "roc -m 'marker [mg/dL]' -y status --case Ill"),
    ],
)
def test_proposals(samples, source, name, expected):
    memory = memory_of(source if ":" in source else samples / source)
    assert command(filled(name, memory)).casefold() == expected.casefold()


def test_the_direction_is_never_taken_from_the_data():
    draft = filled("roc", memory_of("example:neonatal"), markers=("weight",))
    assert draft.analysis().run(draft.frame).tables["auc"]["auc"][0] < 0.5


def test_outcomes_coded_1_and_2_are_asked_about(samples):
    draft = filled("roc", memory_of(samples / "outcome-coding.csv"), outcome="y12")
    with pytest.raises(InputError, match="marks a case"):
        command(draft)
    answer(draft, "case", "1")
    assert command(draft) == "roc -m x -y y12 --case 1"


def test_a_third_outcome_value_needs_the_controls_named(samples):
    draft = filled("roc", memory_of(samples / "three-levels.csv"), case=("positive",))
    with pytest.raises(InputError, match="mark a control"):
        command(draft)
    answer(draft, "control", ("negative",))
    assert "neither case nor control" in draft.describe(draft.parameters())


def test_another_outcome_forgets_the_case_value():
    memory = memory_of("example:neonatal")
    confirm(memory, filled("roc", memory, outcome="gestation", case="<27"))
    assert filled("cutoff", memory).values["case"] == ["<27"]
    assert command(filled("cutoff", memory, outcome="death")) == "cutoff -m crib -y death"


def test_answers_carry_over_and_a_direction_outlives_an_analysis_without_its_marker():
    memory = memory_of("example:neonatal")
    confirm(memory, filled("roc", memory, markers=("weight",), lower__weight=True, level="0.9"))
    assert command(filled("adjust", memory)) == "adjust -m weight -y death -c sex --lower weight --level 0.9"
    confirm(memory, filled("roc", memory, markers=("crib",), level=""))
    draft = filled("compare", memory, markers=("crib", "weight"))
    assert command(draft) == "compare -m crib -m weight -y death --lower weight"


def test_a_role_given_in_the_sheet_is_later_than_the_last_answers():
    memory = memory_of("example:neonatal")
    confirm(memory, filled("roc", memory))
    memory.sheet.apply(SetRoles({"crib": "", "snap": "marker"}, {"snap": True}))
    assert command(filled("roc", memory)) == "roc -m snap -y death --lower snap"


def test_separate_samples_are_never_proposed_as_paired(made):
    cohort = made("cohort.csv")
    parts = [cohort[["steady", "disease"]][rows].reset_index(drop=True) for rows in (slice(90), slice(90, 150))]
    memory = memory_of(pd.concat(parts, axis=1).set_axis(["men", "ill_m", "women", "ill_w"], axis=1))
    confirm(memory, filled("compare", memory))
    alone = filled("roc", memory, markers=("women",))
    assert command(alone) == "roc -m women -y ill_w"
    confirm(memory, alone)
    assert command(filled("compare", memory)) == "compare -m men -m women -y ill_m -y ill_w"


def test_an_option_that_no_longer_applies_is_left_out():
    draft = filled("cutoff", memory_of("example:neonatal"), criterion="cost", cost_ratio="3")
    assert command(draft).endswith("--criterion cost --cost-ratio 3")
    answer(draft, "criterion", "youden")
    assert command(draft) == "cutoff -m crib -y death"


def test_typed_lists_and_ranges():
    memory = memory_of("example:cardio")
    draft = filled("adjust", memory, covariates=("age", "sex"), interactions=("age:sex",), partial_fpr="0 to 0.2")
    answer(draft, "at", "age=40,sex=F; age=60,sex=M")
    answer(draft, "missing", "age=999,-1; bmi=0")
    made = draft.analysis()
    assert made.covariates == ("age", "sex", "age:sex")
    assert (made.partial_fpr, made.at) == ((0, 0.2), ("age=40,sex=F", "age=60,sex=M"))
    assert made.missing == {"age": ("999", "-1"), "bmi": ("0",)}


def test_a_decimal_comma_is_refused_and_not_read_as_two_numbers():
    with pytest.raises(InputError, match="decimal point"):
        filled("power", None, auc="0,8").analysis()


def test_clusters_that_an_analysis_cannot_honour_are_not_dropped_in_silence(samples):
    draft = filled("smooth", memory_of(samples / "clustered.csv"))
    with pytest.raises(InputError, match="'patient'") as stop:
        draft.describe(draft.parameters())
    draft.remedy(stop.value.remedies[-1].parameters)
    assert draft.describe(draft.parameters()).startswith("Cases")


def test_latent_takes_the_last_outcome_as_a_fallible_reference():
    memory = memory_of("example:screening")
    confirm(memory, filled("roc", memory, outcome="microscopy"))
    made = filled("latent", memory, "populations").analysis()
    assert (made.reference, made.group, made.outcome) == ("microscopy", "setting", ())
    assert filled("latent", memory, "bivariate").analysis().markers == ("antigen", "antibody")


@pytest.mark.parametrize("name", CATALOGUE)
def test_edit_and_rerun_changes_nothing_by_itself_and_offers_every_option(name):
    words = shlex.split(CATALOGUE[name].load().example)
    arguments = vars(parse([name, *words]))
    options = Draft(name, memory_of("example:neonatal")).options
    given = build(name, {field: arguments[field] for field in options if field in arguments}).parameters()
    draft = Draft(name, memory_of(words[0]) if ":" in words[0] else None, given)
    obvious.fill_in(draft)
    assert draft.analysis().parameters() == given
    rows = {field.name.partition(":")[0] for field in (*questions.variables(draft), *questions.details(draft, True))}
    # A field that picks among others needs something to pick from, and two curves are too few.
    idle = {
        field for field, o in options.items() if o.among and len(draft.among(o)) < (3 if o.among == "curves" else 1)
    }
    idle |= {field for field, option in options.items() if option.is_answer}  # until a stop has asked for it
    assert {field for field in options if draft.is_asked(field)} - idle - rows <= {
        "control",
        "order",
        "verified_by",  # as no example's outcome has a blank
        *draft.layout.sets,
    }


@pytest.mark.parametrize("last_outcome", [1, np.nan])
def test_verification_is_asked_about_where_an_outcome_is_blank_and_may_rest_on_the_marker(last_outcome):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5, 0.5], "disease": [0, 1, 0, 1, last_outcome]})
    draft = Draft("roc", Memory(Project(Sheet.from_frame(frame))))
    offered = [list(field.choices) for field in questions.variables(draft) if field.name == "verified_by"]
    assert offered == ([] if last_outcome == 1 else [["x", "disease"]])


def test_an_id_a_stage_and_what_defines_the_outcome_are_never_proposed_as_markers():
    rng = np.random.default_rng(1)
    grade = rng.integers(1, 6, 80)
    ill = (grade <= 2).astype(int)
    frame = pd.DataFrame(
        {
            "sample_id": rng.permutation(80),
            "scale": grade,
            "extent": np.where(ill, rng.integers(1, 5, 80), np.nan),
            "outcome": ill,
            "level": rng.normal(ill),
        }
    )
    assert filled("roc", memory_of(frame)).markers == ["level"]


def test_yes_no_columns_are_proposed_as_tests_and_not_as_groups():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.integers(0, 2, 60) for name in ("rapid", "culture", "disease")})
    assert command(filled("compare", memory_of(frame))) == "compare -m rapid -m culture -y disease"


def test_the_sheets_filter_is_a_parameter_until_it_is_withdrawn():
    memory = memory_of("example:neonatal")
    memory.sheet.apply(Filter("sex = F"))
    draft = filled("roc", memory)
    assert command(draft) == "roc -m crib -y death --where 'sex = F'"
    confirm(memory, draft)
    memory.sheet.apply(Filter(""))
    assert command(filled("roc", memory)) == "roc -m crib -y death"


def test_a_computed_column_can_be_chosen_and_carries_over():
    memory = memory_of("example:neonatal")
    draft = filled("roc", memory, derive="total = crib + snap")
    draft.compute_columns()
    answer(draft, "markers", ("total",))
    confirm(memory, draft)
    assert command(filled("cutoff", memory)) == "cutoff -m total -y death --derive 'total = crib + snap'"


@pytest.mark.parametrize("stems", [["p"], ["cnn", "forest"]])
def test_every_probability_of_a_classifier_is_proposed(stems):
    rng = np.random.default_rng(1)
    labels = ["viral", "normal", "bacterial"]
    names = [f"{stem}_{label}" for stem in stems for label in labels]
    frame = pd.DataFrame(rng.dirichlet([1, 1, 1], (60, len(stems))).reshape(60, -1), columns=names)
    frame = frame.assign(age=rng.normal(60, 9, 60), label=labels * 20)
    parameters = filled("classes", memory_of(frame)).parameters()
    assert (list(parameters["markers"]), list(parameters["outcome"])) == (names, ["label"])
    assert build("classes", parameters).run(frame).tables["overall"]["curve"].tolist() == stems


def test_the_follow_up_in_other_units_is_not_proposed_as_a_marker_and_the_questions_speak_of_events(made):
    draft = filled("survival", memory_of(made("follow-up.csv")))
    assert (draft.values["time"], draft.markers) == ("days", ["new", "old"])
    labels = [field.label for field in questions.details(draft, more=False)]
    assert labels[:3] == ["Event", "Censored", "new at high risk"]
    assert not [label for label in labels if "case" in label.lower() or "control" in label.lower()]
    with pytest.raises(InputError, match="marks the event"):
        checks.require_details(draft)


def test_a_classifiers_probabilities_are_offered_their_analysis_first_with_the_rare_options_hidden(made):
    frame = made("class-probabilities.csv")
    assert suggested(list(CATALOGUE.values()), profiles(frame))[0].name == "classes"
    assert not filled("classes", memory_of(frame)).has_rare_answers
