"""The flow of subjects from everybody in the data to each comparison, as the diagram of STARD 2015."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from roctui.analyses.core.layouts import names
from roctui.analyses.references.reporting import STARD
from roctui.findings import rounding
from roctui.findings.flow import PLURALS, Flow
from roctui.findings.result import Result
from roctui.findings.text import Text
from roctui.findings.words import agreeing, capitalised, listed
from roctui.project.entries import AnalysisEntry
from roctui.project.manuscript.comparisons import NamedComparison
from roctui.project.manuscript.sections import Topic
from roctui.project.manuscript.study import ReportedStudy
from roctui.render.document import NumberedFigure
from roctui.render.pictures import Diagram, Node

MOST_BRANCHES = 4  # side by side on a page
OUTSIDE_THE_FILTER = "outside the filter"
_CELLS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class IndexTestResults:
    test: str
    tp: int
    fp: int
    fn: int
    tn: int


@dataclass(frozen=True)
class Branch:
    contrast: NamedComparison
    flow: Flow
    results: IndexTestResults | None

    @property
    def has_classes(self) -> bool:
        flow = self.flow
        return flow.cases is not None and flow.controls is not None and flow.cases + flow.controls == flow.analysed

    @property
    def follow_up(self) -> list[str]:
        endings = [
            f"{number:,} {ending}"
            if ending.startswith("had ")
            else f"{number:,} {agreeing(number, 'was', 'were')} {ending}"
            for ending, number in self.flow.endings.items()
        ]
        return [f"During follow-up, {listed(endings)}."] if endings else []

    @property
    def classes(self) -> str:
        """'88 with pancreatic cancer and 480 healthy controls'."""
        if not self.has_classes:
            return self.flow.counted(self.flow.analysed)
        cases = self.contrast.cases.counted(self.flow.cases or 0)
        return f"{cases} and {self.contrast.controls.counted(self.flow.controls or 0)}"


class StudyFlow:
    """Each comparison is a branch, or each of its samples is. Every branch accounts for everybody who enters it."""

    def __init__(self, study: ReportedStudy) -> None:
        self.study = study
        sources = self._sources()
        self.total = max((self._everybody(entry.result) for entry in sources), default=0)
        self.all_branches = [branch for entry in sources for branch in self._branches(entry, len(sources))]
        self.branches = self.all_branches[:MOST_BRANCHES]

    @property
    def plural(self) -> str:
        unit = self.branches[0].flow.unit if self.branches else "subject"
        return PLURALS.get(unit, f"{unit}s")

    def sentences(self) -> list[str]:
        first = self.branches[0]
        if len(self.all_branches) > 1 or first.flow.read != self.total:
            analysed = [self._with_place(branch) for branch in self.all_branches]
            joint = (
                f"{'; '.join(analysed[:-1])}{';' if len(analysed) > 2 else ','} and {analysed[-1]}"
                if analysed[1:]
                else analysed[0]
            )
            return [
                f"The data comprised {first.flow.counted(self.total)} (Figure 1).",
                f"The analyses included {joint}.",
            ]
        if not first.flow.excluded:
            classes = f": {first.classes}" if first.has_classes else ""
            return [f"All {first.flow.counted(self.total)} were analysed{classes} (Figure 1).", *first.follow_up]
        excluded = sum(first.flow.excluded.values())
        reasons = listed((f"{number:,} {reason}" for reason, number in self._reasons(first).items()), most=100)
        were = agreeing(excluded, "was", "were")
        remainder = f"comprised {first.classes}" if first.has_classes else "were analysed"
        return [
            f"Of {first.flow.counted(self.total)}, {excluded:,} {were} excluded: {reasons} (Figure 1).",
            f"The remaining {first.flow.analysed:,} {remainder}.",
            *first.follow_up,
        ]

    def figure(self) -> NumberedFigure:
        opening = Text("Flow of {units}, after STARD {paper}.", units=self.plural, paper=STARD)
        legend = ["Flow of studies." if self.plural == "studies" else self.study.voice.say(opening)]
        if sum(branch.flow.read for branch in self.branches) > self.total:
            legend.append(f"The branches are different analyses of the same {self.plural}, and so overlap.")
        if len(self.all_branches) > MOST_BRANCHES:
            legend.append("The text gives the numbers in the other analyses.")
        if len(self.branches) == 1 and (results := self.branches[0].results):
            legend.append(f"The index test was {self.study.voice.say(results.test)}.")
        top = Node(text=_box(f"{capitalised(self.plural)} in the data", self.total), row=0, centre=0.5, width=0.36)
        is_single = len(self.branches) == 1 and self.branches[0].flow.read == self.total
        nodes = self._one_branch(top) if is_single else self._side_by_side(top)
        return NumberedFigure("1", Diagram((top, *nodes)), " ".join(legend))

    def _sources(self) -> list[AnalysisEntry]:
        """The result that the author chose, or else one for each comparison."""
        study = self.study
        possible = [entry for entry in study.primary if entry.result.flow]
        if chosen := [entry for entry in possible if entry.exhibits.gives_flow]:
            return chosen[:1]

        def merit(entry: AnalysisEntry) -> tuple[bool, bool, bool, bool, int]:
            flows = entry.result.flow
            has_tests = not study.names_comparisons and any(_results_in(entry.result, flow) for flow in flows)
            is_main = study.topics[entry.id] not in (Topic.PARTICIPANTS, Topic.SCREEN, Topic.SUBGROUPS)
            return len(flows) <= MOST_BRANCHES, has_tests, is_main, bool(flows[0].endings), -entry.id

        of_each = ([entry for entry in possible if study.contrasts[entry.id].key == key] for key in study.comparisons)
        return [max(entries, key=merit) for entries in of_each if entries]

    def _everybody(self, result: Result) -> int:
        """Groups and cohorts divide the subjects, whereas each marker's sample starts from all of them."""
        sizes = [flow.read for flow in result.flow]
        parameters = result.parameters
        if len(set(sizes)) == 1 and not (parameters.get("group") or parameters.get("train")):
            return sizes[0]
        are_rows = not (
            parameters.get("count") or parameters.get("case_column") or len(names(parameters.get("outcome"))) > 1
        )
        return min(sum(sizes), self.study.project.sheet.table.rows) if are_rows else sum(sizes)

    def _branches(self, entry: AnalysisEntry, sources: int) -> Iterator[Branch]:
        flows = entry.result.flow
        numbers = {(flow.read, flow.cases, flow.controls, *flow.excluded.items()) for flow in flows}
        has_tests = sources == 1 and any(_results_in(entry.result, flow) for flow in flows)
        if len(numbers) == 1 and flows[0].read == self.total and not has_tests:
            flows = [replace(flows[0], sample="")]
        for flow in flows:
            yield Branch(self.study.contrasts[entry.id], flow, _results_in(entry.result, flow) if has_tests else None)

    def _with_place(self, branch: Branch) -> str:
        places = [self.study.voice.say(branch.flow.sample)]
        if branch.contrast.population:
            places.append(f"among {branch.contrast.population}")
        place = ", ".join(filter(None, places))
        if not branch.flow.analysed:
            return f"none of {branch.flow.read:,} ({place})"
        return f"{branch.classes} ({place})" if place else branch.classes

    def _reasons(self, branch: Branch) -> dict[str, int]:
        population = branch.contrast.population
        return {
            f"not among the {population}"
            if reason == OUTSIDE_THE_FILTER and population
            else self.study.voice.say(reason): number
            for reason, number in branch.flow.excluded.items()
        }

    def _exclusions(self, branch: Branch) -> str:
        reasons = [f"{capitalised(reason)}: {number:,}" for reason, number in self._reasons(branch).items()]
        return "\n".join([f"Excluded, n = {sum(branch.flow.excluded.values()):,}", *reasons])

    def _one_branch(self, top: Node) -> list[Node]:
        branch = self.branches[0]
        flow = branch.flow
        nodes = []
        last = top
        if flow.excluded:
            nodes.append(Node(text=self._exclusions(branch), row=1, centre=0.79, width=0.42, parent=top))
            last = Node(text=_box("Analysed", flow.analysed), row=2, centre=0.5, width=0.36, parent=top)
            nodes.append(last)
        if counts := branch.results:
            for name, centre, cases, controls in (
                ("positive", 0.25, counts.tp, counts.fp),
                ("negative", 0.75, counts.fn, counts.tn),
            ):
                test = Node(
                    text=_box(f"Index test {name}", cases + controls), row=3, centre=centre, width=0.36, parent=last
                )
                nodes += [test, *_diagnoses(test, branch.contrast, cases, controls, width=0.5)]
        elif branch.has_classes:
            nodes += _diagnoses(last, branch.contrast, flow.cases or 0, flow.controls or 0, width=0.8)
        elif flow.endings:
            share = 1 / len(flow.endings)
            for place, (ending, number) in enumerate(flow.endings.items()):
                text = _box(capitalised(ending), number)
                nodes.append(Node(text=text, row=3, centre=(place + 0.5) * share, width=0.85 * share, parent=last))
        elif not flow.excluded:
            nodes.append(Node(text=_box("Analysed", flow.analysed), row=1, centre=0.5, width=0.36, parent=top))
        return nodes

    def _side_by_side(self, top: Node) -> list[Node]:
        nodes = []
        share = 1 / len(self.branches)
        for place, branch in enumerate(self.branches):
            flow = branch.flow
            titles = [
                branch.contrast.heading if self.study.names_comparisons else "",
                self.study.voice.label(flow.sample),
            ]
            texts = [_box(": ".join(filter(None, titles)) or capitalised(self.plural), flow.read)]
            if any(other.flow.excluded for other in self.branches):
                texts.append(self._exclusions(branch))
            texts.append(f"Analysed, n = {flow.analysed:,}")
            if branch.has_classes and flow.analysed:
                texts[-1] += _by_class(branch.contrast, flow.cases or 0, flow.controls or 0)
            texts[-1] += "".join(f"\n{capitalised(ending)}: {number:,}" for ending, number in flow.endings.items())
            if counts := branch.results:
                positive = f"Positive, n = {counts.tp + counts.fp:,}{_by_class(branch.contrast, counts.tp, counts.fp)}"
                negative = f"Negative, n = {counts.fn + counts.tn:,}{_by_class(branch.contrast, counts.fn, counts.tn)}"
                texts.append(f"{positive}\n\n{negative}")
            parent = top
            for row, text in enumerate(texts, 1):
                parent = Node(text=text, row=row, centre=(place + 0.5) * share, width=0.92 * share, parent=parent)
                nodes.append(parent)
        return nodes


def _class_names(contrast: NamedComparison) -> tuple[str, str]:
    return capitalised(contrast.cases.name) or "Cases", capitalised(contrast.controls.name) or "Controls"


def _by_class(contrast: NamedComparison, cases: int, controls: int) -> str:
    case_name, control_name = _class_names(contrast)
    return f"\n{case_name}: {cases:,}\n{control_name}: {controls:,}"


def _diagnoses(parent: Node, contrast: NamedComparison, cases: int, controls: int, width: float) -> list[Node]:
    """Two boxes that share `width` under their parent."""
    boxes = zip(_class_names(contrast), (cases, controls), (-width / 4, width / 4), strict=True)
    return [
        Node(
            text=_box(name, size), row=parent.row + 1, centre=parent.centre + offset, width=0.47 * width, parent=parent
        )
        for name, size, offset in boxes
    ]


def _results_in(result: Result, flow: Flow) -> IndexTestResults | None:
    """The first row of a table whose four counts are those of this sample."""
    for table in result.sections:
        if table.identifying or not set(_CELLS) <= {each.field for each in table.columns}:
            continue
        matches = []
        for row in table.first(MOST_BRANCHES**2).records():
            if all(row[cell] is not None and row[cell] == int(row[cell]) for cell in _CELLS):
                tp, fp, fn, tn = (int(row[cell]) for cell in _CELLS)
                if (tp + fn, fp + tn) == (flow.cases, flow.controls) and tp + fp + fn + tn == flow.analysed:
                    matches.append((row, IndexTestResults(_test_of(row), tp, fp, fn, tn)))
        if len(result.flow) > 1:
            matches = [(row, counts) for row, counts in matches if flow.sample in row.values()]
        if matches:
            return matches[0][1]
    return None


def _test_of(row: dict[str, Any]) -> str:
    test = str(row.get("curve") or row.get("test") or "")
    threshold = row.get("threshold_printed", row.get("threshold"))
    if row.get("rule") and threshold is not None:
        test += f" {row['rule']} {rounding.exact(threshold) if isinstance(threshold, float) else threshold}"
    return test


def _box(heading: str, subjects: int) -> str:
    return f"{heading}\nn = {subjects:,}"
