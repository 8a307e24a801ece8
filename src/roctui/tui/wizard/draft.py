"""The answers in a wizard: first proposed, then changed by the user, and at last made into an analysis."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import zip_longest
from typing import Any

import pandas as pd

from roctui.analyses.core.analysis import Analysis, kind_of
from roctui.analyses.core.declaration import options_of
from roctui.analyses.core.fields import Option
from roctui.analyses.core.layouts import Layout, names
from roctui.analyses.core.roles import COVARIATE, OUTCOME
from roctui.analyses.designs.medians import class_medians
from roctui.analyses.designs.roster import sample_names
from roctui.analyses.study.design import StudyDesign
from roctui.data import propose
from roctui.data.columns import Columns, Labels
from roctui.data.formula import derived_names, with_derived
from roctui.data.outcome import obvious_case
from roctui.data.propose import MOST_LABELS
from roctui.data.questions import EVERY_COLUMN
from roctui.errors import InputError
from roctui.project.design import INDEPENDENT, class_names, design_of
from roctui.project.memory import Memory
from roctui.tui.wizard.proposer import Proposer


def _is_made_of(term: str, columns: Collection[str]) -> bool:
    """Whether `term` is one of `columns`, or an interaction of them."""
    return term in columns or all(part in columns for part in term.split(":"))


class Draft:
    """`values` hold what the user typed, which the analysis's own fields then read and check."""

    layout: Layout

    def __init__(self, name: str, memory: Memory | None, given: Mapping[str, Any] | None = None) -> None:
        self.name = name
        self.kind = kind_of(name)
        self.options = options_of(self.kind)
        self.project = memory.project if memory else None
        self.design = design_of(memory.project) if memory else StudyDesign()
        self.data = memory.sheet.frame() if memory else pd.DataFrame()
        self.frame = self.data  # with any computed columns
        self.profiles = {profile.name: profile for profile in propose.profiles(self.frame)}
        self._formulas: list[str] = []
        self._as_written: dict[tuple[str, ...], list[str]] = {}  # the patterns that some lists of columns came from
        self.values = {field: option.default for field, option in self.options.items()}
        self.only_selection = False  # whether the method's own options are left out
        self.is_edit = bool(given)
        self.coded_column = ""  # the one whose codes and display name are in view
        self._labels: dict[tuple[str, str], Labels] = {}
        remembered = memory.carried() if memory else {}
        own = memory.options.get(name, {}) if memory else {}
        self._take({"derive": (given or remembered).get("derive", ())})
        self.compute_columns()
        if given:
            carried = self._still_there(given)
        else:
            shared = [option for option in self.options.values() if option.selects or option.carries_over]
            carried = self._still_there({o.name: remembered[o.key] for o in shared if o.key in remembered})
        self._last_states = names(remembered.get(f"role:{OUTCOME.name}"))
        self.proposer = Proposer(
            kind=self.kind,
            frame=self.frame,
            profiles=list(self.profiles.values()),
            declared=memory.sheet.roles if memory else {},
            design=self.design,
            carried=carried,
            last_layout=self.kind.layout_of(given).name if given else memory.layout if memory else "",
            own_last_layout=self.kind.layout_of(own).name if own else "",
        )
        lower = memory.sheet.lower if memory else []
        if given:
            self._take(carried)
            self.layout = self.kind.layout_of(given)
            self.values |= self.layout.sets
            self._last_states = self.states
            self._take({"lower": [*names(carried.get("lower")), *(c for c in lower if c not in self.markers)]})
            return
        # Stated cut-offs and curves' names belong to the markers that they were given for.
        kept = [o.name for o in self.options.values() if not (o.selects or o.carries_over or o.kind == "text")]
        self._take(self._still_there({field: own[field] for field in kept if field in own}))
        self._take(carried | {"lower": lower})
        self._lay_out(self.layouts[0] if self.frame.empty else self.proposer.layout())
        if self.states == names(own.get("outcome")):
            self._take({"ignore": own.get("ignore", ())})

    def compute_columns(self) -> None:
        """Offer the columns that the formulas make. One that cannot be read is refused when the analysis runs."""
        formulas = names(self.values.get("derive"))
        if formulas == self._formulas:
            return
        with suppress(InputError):
            self.frame = with_derived(self.data, formulas).frame
            self._formulas = formulas
            computed = propose.profiles(self.frame[derived_names(formulas)])
            own = {name: profile for name, profile in self.profiles.items() if name in self.data.columns}
            self.profiles = own | {profile.name: profile for profile in computed}
            self._labels.clear()

    def _take(self, answers: Mapping[str, Any]) -> None:
        self.values |= {field: value for field, value in answers.items() if field in self.options}

    def _still_there(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """`answers` without the columns that have since been renamed or deleted, and with patterns filled in."""
        kept = {field: value for field, value in answers.items() if field in self.options}
        if len(names(kept.get("outcome"))) > 1:
            pairs = zip(names(kept.get("markers")), kept["outcome"], strict=False)
            whole = {marker: outcome for marker, outcome in pairs if {marker, outcome} <= self.profiles.keys()}
            kept |= {"markers": list(whole), "outcome": list(whole.values())}
        columns = Columns(self.frame)
        for field, value in dict(kept).items():
            option = self.options[field]
            if option.kind == "mapping" and not option.is_answer:
                spelled = {column: column if column == EVERY_COLUMN else columns.find(column) for column in value or {}}
                kept[field] = {spelled[column]: value[column] for column in spelled if spelled[column]}
            elif option.kind == "column" and value:
                there = [column for term in names(value) for column in self._meant_by(term, columns)]
                if all(self._meant_by(term, columns) for term in names(value)):
                    self._as_written[tuple(there)] = names(value)
                kept[field] = there if option.many else next(iter(there), None)
        return kept

    def _meant_by(self, term: str, columns: Columns) -> list[str]:
        if _is_made_of(term, self.profiles):
            return [term]
        with suppress(InputError):
            return columns.matching([term])
        return []

    @property
    def layouts(self) -> list[Layout]:
        """Those that this analysis can take."""
        if self.frame.empty:
            return [layout for layout in self.kind.layouts if not layout.reads_data] or list(self.kind.layouts)
        return list(self.kind.layouts)

    def choose(self, name: str) -> None:
        if name != self.layout.name:
            self._lay_out(next(layout for layout in self.layouts if layout.name == name))

    def _lay_out(self, layout: Layout) -> None:
        self.layout = layout
        self.values |= layout.sets
        if not layout.reads_data:
            return
        for field, columns in self.proposer.columns(layout, self.variables).items():
            self.values[field] = columns if self.options[field].many else next(iter(columns), None)
        if self.states != self._last_states:
            self.forget_states()

    def remedy(self, parameters: Mapping[str, Any]) -> None:
        """Take a cure that a refusal offered. A mapping or a list of columns adds to the one that is there."""
        for field, value in parameters.items():
            option = self.options[field]
            if option.kind == "mapping":
                merged = dict(option.coerce(self.values[field]))
                for column, texts in option.coerce(value).items():
                    earlier = () if field in ("order", "flag") else merged.get(column, ())
                    merged[column] = tuple(dict.fromkeys([*earlier, *texts]))
                value = merged
            elif option.many and (option.among or option.is_answer):
                value = list(dict.fromkeys([*names(self.values[field]), *names(value)]))
            elif field == INDEPENDENT:
                self._take({"cluster": None})
            self.values[field] = value
            if option.role and not self.is_asked(field):
                self._widen_layout(field)

    def _widen_layout(self, field: str) -> None:
        """Go to the layout that needs all that this one does and `field` too, keeping the columns that are chosen."""
        wanted = {*self.layout.needs, field}
        self.layout = next((layout for layout in self.layouts if wanted <= set(layout.needs)), self.layout)
        self.values |= self.layout.sets

    def recall_class_names(self) -> None:
        """What the project calls the cases and the controls that are now chosen."""
        if self.project and self.is_asked("case_name"):
            self._take({"case_name": None, "control_name": None} | class_names(self.project, self.parameters()))

    def forget_states(self) -> None:
        """The case and control values belonged to another column."""
        self.values |= {field: option.default for field, option in self.options.items() if option.describes_state}

    def is_asked(self, field: str) -> bool:
        """Whether a field belongs to the layout, and to the options chosen so far."""
        if field not in self.options:
            return False
        option = self.options[field]
        layout = self.layout
        if field not in (*layout.needs, *layout.offers):
            if any(field in (*other.needs, *other.offers) for other in self.kind.layouts):
                return False
            if option.selects and not layout.reads_data:
                return False
            if option.role and not layout.rows_are_subjects:
                return False
        if option.describes_state and not self.states:
            return False
        return option.applies({other: self._read(other) for other in option.when})

    def _read(self, field: str) -> Any:
        """A field's value as the analysis will see it, or as typed while it cannot be read."""
        if not self.is_asked(field):
            return self.options[field].default if field in self.options else None
        try:
            return self.options[field].coerce(self.values[field])
        except InputError:
            return self.values[field]

    @property
    def variables(self) -> list[Option]:
        """The fields that name columns, those that the layout needs first."""
        asked = [option for option in self.options.values() if option.role and self.is_asked(option.name)]
        return sorted(asked, key=lambda option: (option.name not in self.layout.needs, option.rare))

    def parts_of(self, option: Option) -> tuple[str, ...]:
        """The labels of a field's rows, where it has a row for each of its values."""
        return self.layout.parts.get(option.name, option.parts)

    def is_ticked(self, option: Option) -> bool:
        """Whether a field takes any number of columns."""
        return option.many and not (option.role and option.role.is_state)

    def taken_from(self, option: Option) -> set[str]:
        """The columns that a field of ticks cannot have: those of single fields, and of earlier fields of ticks."""
        taken: set[str] = set()
        if option.role and option.role.may_overlap and option.role != COVARIATE:
            return taken
        is_earlier = True
        for other in self.variables:
            is_earlier = is_earlier and other.name != option.name
            overlaps = other.role is not None and other.role.may_overlap
            if not overlaps and (is_earlier or not self.is_ticked(other)):
                taken.update(names(self.values[other.name]))
        return taken

    def columns_of(self, field: str) -> list[str]:
        """Those chosen for a field, except ticked ones that have since been given another role."""
        if not self.is_asked(field):
            return []
        option = self.options[field]
        taken = self.taken_from(option) if self.is_ticked(option) else set()
        return [name for name in names(self.values[field]) if name in self.profiles and name not in taken]

    @property
    def markers(self) -> list[str]:
        """The columns that have a direction."""
        directed = [option for option in self.variables if option.role and option.role.has_direction]
        return [column for option in directed for column in self.columns_of(option.name)]

    @property
    def ranked(self) -> list[str]:
        """The markers that need a direction: all but yes/no tests, where the analysis takes those as they are."""
        roles = [self.layout.marker_role, *(option.role for option in self.variables)]
        if all(role.is_ranked for role in roles if role):
            return self.markers
        return [name for name in self.markers if self.profiles[name].numeric and self.profiles[name].distinct > 2]

    @property
    def states(self) -> list[str]:
        """The columns that the case and control values describe."""
        for option in self.variables:
            if option.role and option.role.is_state and (columns := self.columns_of(option.name)):
                return columns
        return []

    @property
    def pairs(self) -> dict[str, str]:
        """Each marker's own outcome, or nothing while it has none, when the samples stand in pairs of columns."""
        markers = names(self.values["markers"])
        return dict(zip_longest(markers, self.values["outcome"][: len(markers)], fillvalue=""))

    def pair(self, outcomes: Mapping[str, str]) -> None:
        self.values |= {"markers": list(outcomes), "outcome": list(outcomes.values())}

    @property
    def has_rare_answers(self) -> bool:
        rare = [option for option in self.options.values() if option.rare and not (option.role or option.is_prose)]
        rare = [option for option in rare if not option.is_answer and option.name not in self.layout.sets]
        terms = [term for option in self.variables for term in names(self.values[option.name])]
        has_interactions = any(term not in self.profiles for term in terms)
        return has_interactions or any(self._read(option.name) != option.default for option in rare)

    def keep_to_selection(self) -> None:
        """Ask only who is analysed."""
        self.only_selection = True
        self.values |= {field: option.default for field, option in self.options.items() if not option.selects}

    def labels(self, column: str) -> Labels | None:
        """A column's labels, or nothing if it has too many to choose from."""
        if self.profiles[column].distinct > 2 * MOST_LABELS:
            return None
        declared = self._read("missing")
        missing = {
            key: declared[key] for key in (column, EVERY_COLUMN) if isinstance(declared, dict) and key in declared
        }
        key = (column, str(missing))
        if key not in self._labels:
            self._labels[key] = Columns(self.frame, missing=missing).labels(column)
        labels = self._labels[key]
        return labels if len(labels.names) <= 2 * MOST_LABELS else None

    @property
    def ratings(self) -> dict[str, list[str]]:
        """The labels of each marker that is text, and so needs an order."""
        if not self.is_asked("lower"):
            return {}  # where no direction is asked, none needs an order
        unordered = [marker for marker in self.ranked if not self.profiles[marker].numeric]
        return {marker: labels.names for marker in unordered if (labels := self.labels(marker))}

    def parameters(self) -> dict[str, Any]:
        asked = {field: value for field, value in self.values.items() if self.is_asked(field)}
        for field, value in dict(asked).items():
            option = self.options[field]
            if option.role and self.is_ticked(option):
                columns = set(self.columns_of(field))
                asked[field] = [term for term in names(value) if _is_made_of(term, columns)]
                asked[field] = self._as_written.get(tuple(asked[field]), asked[field])
            elif option.among and option.kind == "mapping":
                asked[field] = {column: texts for column, texts in value.items() if column in self.among(option)}
            elif option.among:
                chosen = [column for column in self.among(option) if column in names(value)]
                asked[field] = chosen if option.many else next(iter(chosen), None)
        for field in self.layout.parts.keys() & asked.keys():
            typed = asked[field][: len(self.layout.parts[field])]  # another layout may have had more rows
            asked[field] = [value for value in typed if value != ""]
        if "order" in asked:
            used = {column for option in self.variables for column in self.columns_of(option.name)}
            asked["order"] = {column: order for column, order in asked["order"].items() if order and column in used}
            if asked.get("markers") and isinstance(asked["label"], dict):
                asked["label"] = {column: label for column, label in asked["label"].items() if column in used}
        if asked.get("cluster") or asked.get("subject"):
            asked.pop(INDEPENDENT, None)
        if "case" in asked and self._is_obvious(asked):
            asked["case"] = ()
        return asked

    def among(self, option: Option) -> list[str]:
        """The columns that a field such as `splines` picks from."""
        if option.among == "markers":
            return self.ranked
        if option.among == "curves":
            return self._curves()
        return [column for field in option.among.split() for column in self.columns_of(field)]

    def _curves(self) -> list[str]:
        """The names that the curves will have."""
        display_names = self._read("label") or {}
        markers = [", ".join(display_names.get(marker, [marker])) for marker in self.markers]
        labels = [self.labels(column) for column in self.columns_of("group")]
        if not (labels and labels[0]):
            return markers
        samples = sample_names(labels[0])
        if len(markers) == 1:
            return samples
        return [f"{marker} ({sample})" for sample in samples for marker in markers]

    def _is_obvious(self, asked: Mapping[str, Any]) -> bool:
        """Whether the case value goes without saying, so that the command can leave it out."""
        for column in self.states:
            labels = self.labels(column)
            code = obvious_case(labels) if labels else None
            if labels is None or code is None or names(asked["case"]) != [labels.names[code]]:
                return False
        return True

    def analysis(self) -> Analysis:
        return self.kind.from_parameters(self.parameters())

    def describe(self, parameters: Mapping[str, Any]) -> str:
        """The live counts: who would be analysed. It reads only the frame, so any thread may ask."""
        return self.kind.preview(parameters, self.data, self.design)

    def medians(self, parameters: Mapping[str, Any], markers: list[str], states: list[str]) -> dict[str, str]:
        """Words to stand beside each direction, or none while the classes are unknown. Any thread may ask."""
        with suppress(InputError):
            return class_medians(self.kind.unchecked(parameters), self.data, markers, states)
        return {}
