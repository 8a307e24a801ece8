"""The layout and columns that a wizard opens with: the last answers, else the sheet's roles, else a guess."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from roctui.analyses.core import roles
from roctui.analyses.core.analysis import Analysis
from roctui.analyses.core.declaration import options_of
from roctui.analyses.core.fields import Option
from roctui.analyses.core.layouts import GROUPED, INTERLEAVED, PAIRED, SIDE_BY_SIDE, Layout, MarkerCount, names
from roctui.analyses.designs.censored import likely_times
from roctui.analyses.study.design import StudyDesign
from roctui.data.propose import Profile, TableShape, propose, tied_to_outcome

MOST_LOOKED_AT = 60


@dataclass(frozen=True, kw_only=True)
class Proposer:
    kind: type[Analysis]
    frame: pd.DataFrame
    profiles: list[Profile]
    declared: dict[str, str]  # each column's role in the sheet
    design: StudyDesign
    carried: Mapping[str, Any]  # the last answers, by field
    last_layout: str  # of any analysis
    own_last_layout: str

    def layout(self) -> Layout:
        first = self.kind.layouts[0]
        if not first.reads_data:
            return first
        offered = {layout.name: layout for layout in self.kind.layouts}
        outcomes = [name for name, role in self.declared.items() if role == roles.OUTCOME.name]
        followed = [layout for layout in offered.values() if "time" in layout.needs]
        if followed and self.design.follow_up.keys() & outcomes and self.own_last_layout not in offered:
            return followed[0]
        recognised = [layout for layout in offered.values() if layout.recognises and layout.recognises(self.profiles)]
        if recognised and self.own_last_layout in ("", recognised[0].name):
            return recognised[0]
        likeliest = offered.get(self._shape())
        if likeliest and likeliest.is_proposed:
            return likeliest
        if self.own_last_layout in offered:
            return offered[self.own_last_layout]
        proposed = [layout for layout in offered.values() if layout.is_proposed]
        return next(filter(self._can_fill, proposed), proposed[0])

    def _can_fill(self, layout: Layout) -> bool:
        """Whether the data have a column for everything that a layout needs."""
        needed = [option for option in options_of(self.kind).values() if option.role and option.name in layout.needs]
        return layout.reads_data and all(self.columns(layout, needed).values())

    def _shape(self) -> str:
        guessed = propose(self.profiles, self.declared).layout
        # One of several separate samples, analysed alone, looks like a paired sample of one marker.
        if guessed == INTERLEAVED.name and len(names(self.carried.get("markers"))) < 2:
            return guessed
        shape = self.last_layout or guessed
        if shape == PAIRED.name and self.kind.marker_count.least > 1:
            found = self._guesses("grouped", self.declared)
            if len(found[roles.MARKER.name]) == 1 and found.get(roles.GROUP.name):
                return GROUPED.name
        return shape

    def marker_count(self, layout: Layout) -> MarkerCount:
        count = layout.markers or self.kind.marker_count
        if "group" in layout.needs and layout.markers is None:
            return MarkerCount(most=count.most)  # the groups make the curves
        return count

    def columns(self, layout: Layout, fields: list[Option]) -> dict[str, list[str]]:
        """The columns for each of the fields that a layout asks for, keeping the last answers where they fit it."""
        separate = (INTERLEAVED.name, SIDE_BY_SIDE.name)
        carries = layout.name == self.last_layout or (layout.rows_are_subjects and self.last_layout not in separate)
        carried = self.carried if carries else {}
        declared = dict(self.declared)
        columns: dict[str, list[str]] = {}
        # Roles that know what suits them choose first, so that a time or a reader is not also taken for a marker.
        for option in fields:
            role = option.role
            if role and role.propose and role.name != roles.MARKER.name:
                free = [profile for profile in self.profiles if declared.get(profile.name, role.name) == role.name]
                own = [name for name, other in declared.items() if other == role.name]
                found = names(carried.get(option.name)) or own or role.propose(free)[:1]
                columns[option.name] = found if option.many else found[:1]
                declared |= dict.fromkeys(columns[option.name], role.name)
        shape: TableShape = "interleaved" if layout.outcome_for_each_marker else "side-by-side"
        guesses = self._guesses("grouped" if layout.rows_are_subjects else shape, declared)
        for option in sorted(fields, key=lambda option: bool(option.role and option.role.has_direction)):
            if option.role and option.name not in columns:
                states = [name for o in fields if o.role and o.role.is_state for name in columns.get(o.name, ())]
                columns[option.name] = self._for_field(option, layout, carried, guesses, declared, states)
        return columns

    def _for_field(
        self,
        option: Option,
        layout: Layout,
        carried: Mapping[str, Any],
        guesses: dict[str, list[str]],
        declared: dict[str, str],
        states: list[str],
    ) -> list[str]:
        role = option.role
        assert role is not None
        last = names(carried.get(option.name))
        found = guesses.get(role.name, [])
        if role.name == roles.MARKER.name and layout.rows_are_subjects:
            role = layout.marker_role or role
            if role.propose:
                found = role.propose([p for p in self.profiles if declared.get(p.name, role.name) == role.name])
                last = [name for name in last if name in found]
            if "time" in layout.needs:
                # The same follow-up in other units would seem to be a perfect marker.
                times = set(likely_times(self.profiles))
                last = [name for name in last if name not in times or name in self.declared]
                found = [name for name in found if name not in times or name in self.declared] or found
            if role.is_ranked:
                words = self._yes_or_no_in_words(carried.get("order") or {})
                last = [name for name in last if name not in words]
                found = [name for name in found if name not in words] or found
            return self._markers(layout, last, self._without_tied(found, states))
        if role == roles.CLUSTER and not last:
            if self.carried.get("independent_rows") or "subject" in layout.needs:
                return []
            if repeated := [p.name for p in self.profiles if p.name == self.design.subject and p.distinct < p.filled]:
                return repeated
        if role == roles.VERIFIED_BY and self.design.verified_by:
            return list(self.design.verified_by)
        if last or (role in roles.STANDING and option.name in carried):
            return last  # no counts and no clusters are answers too
        if role.name in self.declared.values() or not layout.rows_are_subjects:
            return found
        is_wanted = option.name in layout.needs or role in roles.STANDING
        return found[:1] if is_wanted else []

    def _yes_or_no_in_words(self, ordered: Mapping[str, Any]) -> set[str]:
        """They were tests in the last analysis, and have no order by which to rank them."""
        return {each.name for each in self.profiles if each.is_test and not each.numeric and each.name not in ordered}

    def _without_tied(self, candidates: list[str], states: list[str]) -> list[str]:
        """Of many candidates only the first are looked at, since no more would be ticked."""
        candidates = [name for name in candidates if name not in states]
        guessed = [name for name in candidates[:MOST_LOOKED_AT] if name not in self.declared]
        tied = tied_to_outcome(self.frame, states[0], guessed) if states else set()
        return [name for name in candidates if name not in tied]

    def _guesses(self, shape: TableShape, declared: dict[str, str]) -> dict[str, list[str]]:
        """For each role, the columns that have it in the sheet, or else look as if they had it."""
        if not any(o.role and o.role.name == roles.OUTCOME.name for o in options_of(self.kind).values()):
            declared = {"": roles.OUTCOME.name} | declared  # so that no column is spent on an outcome
        found = dict(propose(self.profiles, declared, shape).roles)
        markers = found.get(roles.MARKER.name, [])
        if shape == "grouped":
            unmarked = {name: role for name, role in declared.items() if role != roles.MARKER.name}
            markers = [*markers, *propose(self.profiles, unmarked, shape).roles.get(roles.MARKER.name, [])]
        return found | {roles.MARKER.name: list(dict.fromkeys(markers))}

    def _markers(self, layout: Layout, carried: list[str], candidates: list[str]) -> list[str]:
        count = self.marker_count(layout)
        declared = [name for name, role in self.declared.items() if role == roles.MARKER.name and name in candidates]
        if list(self.declared.values()).count(roles.OUTCOME.name) > 1:
            declared = declared[:1]  # the others are separate samples
        if count.proposed <= 2:
            declared = declared[: count.proposed]
        chosen = carried or declared or candidates[: count.proposed]
        how_many = min(count.most, max(count.least, len(chosen)))
        return list(dict.fromkeys([*chosen, *candidates]))[:how_many]
