"""The tables of `regions`."""

import math
from collections.abc import Sequence

import pandas as pd

from roctui.analyses.curves.regions.region_map import (
    NamedRegion,
    RegionMap,
    cutoff_ends,
    cutoff_range,
    short_cutoff_ends,
)
from roctui.analyses.curves.regions.wording import percent_range
from roctui.analyses.designs.selected import NamedCurve
from roctui.analyses.shared.cutoff_rules import as_threshold
from roctui.engine.curves.regions import Stretch, sector_degrees
from roctui.engine.inference.differences import holm
from roctui.findings import column
from roctui.findings.column import TableColumn
from roctui.findings.rounding import level_name
from roctui.findings.table import RowStyle, Table
from roctui.findings.text import Text
from roctui.findings.words import typeset

NARROW = 5  # degrees: a region that is narrower, and not significant, is only exported


def better_table(maps: Sequence[RegionMap]) -> Table:
    """The regions as a reader wants them: the significant ones first, and each kind in the order of the chart."""
    regions = [each for pair in maps for each in reversed(pair.regions)]
    significant = [each for each in regions if each.region.significant]
    others = [each for each in regions if not each.region.significant and _width(each) >= NARROW]
    if len(maps) > 1 and significant:
        others = []
    rows: list[list[str]] = []
    styles: list[RowStyle] = []
    for heading, members in (("Significantly better", significant), ("Higher, not significantly", others)):
        if members:
            rows += [[heading, "", "", ""], *(_cells(each, has_several_pairs=len(maps) > 1) for each in members)]
            styles.append("heading")
            styles.extend("indented" for _ in members)
    headings = ("Marker", "Cut-offs", "Sensitivity, %", "Specificity, %")
    columns = [column.text("", heading, [row[place] for row in rows]) for place, heading in enumerate(headings)]
    footnote = Text(
        "Cut-offs and ranges are those of the higher curve. It is significantly better where the {band} for the "
        "difference between the curves excludes zero.",
        band=level_name(maps[0].level, "simultaneous confidence band"),
    )
    return Table("better", "Where each marker performs better", columns, footnote=footnote, row_styles=tuple(styles))


def _width(each: NamedRegion) -> float:
    return each.stretch.degrees[1] - each.stretch.degrees[0]


def _cells(each: NamedRegion, *, has_several_pairs: bool) -> list[str]:
    return [
        f"{each.better.name} vs {each.worse.name}" if has_several_pairs else each.better.name,
        typeset(cutoff_range(each.better, short_cutoff_ends(each.better, each.stretch))),
        percent_range(each.stretch.sensitivity),
        percent_range(each.stretch.specificity),
    ]


def regions_table(maps: Sequence[RegionMap]) -> Table:
    """Every region, unrounded."""
    regions = [each for pair in maps for each in pair.regions]
    stretches = [each.stretch for each in regions]
    columns = [
        column.exported("better", [each.better.name for each in regions]),
        column.exported("worse", [each.worse.name for each in regions]),
        column.exported("significant", [each.region.significant for each in regions]),
        column.exported("gain", [each.region.gain for each in regions]),
        *_ends("degrees", [stretch.degrees for stretch in stretches]),
        *_ends("sensitivity", [stretch.sensitivity for stretch in stretches]),
        *_ends("specificity", [stretch.specificity for stretch in stretches]),
        *_cutoff_columns("", [(each.better, each.stretch) for each in regions]),
        *_cutoff_columns("other_", [(each.worse, each.other_stretch) for each in regions]),
    ]
    return Table("regions", "Regions in which each curve is the higher", columns)


def _ends(field: str, ends: Sequence[Sequence[float | str]]) -> list[TableColumn]:
    return [
        column.exported(f"{field}_from", [low for low, _ in ends]),
        column.exported(f"{field}_to", [high for _, high in ends]),
    ]


def _cutoff_columns(prefix: str, stretches: Sequence[tuple[NamedCurve, Stretch]]) -> list[TableColumn]:
    ends = [list(map(as_threshold, cutoff_ends(*each))) or [math.nan, math.nan] for each in stretches]
    ranges = [cutoff_range(curve, cutoff_ends(curve, stretch)) for curve, stretch in stretches]
    return [*_ends(f"{prefix}cutoff", ends), column.exported(f"{prefix}cutoffs", ranges)]


def sampling_table(maps: Sequence[RegionMap]) -> Table:
    """The sum of the sectors is only exported, since the table of pairs gives the difference in AUC exactly."""
    compared = [each.comparison for each in maps]
    p_curves = [each.p_curves for each in compared]
    columns = [
        column.exported("first", [each.first.name for each in maps]),
        column.exported("second", [each.second.name for each in maps]),
        column.text("", "Comparison", [f"{each.first.name} vs {each.second.name}" for each in maps]),
        column.exported("area_first", [each.areas[0] for each in compared]),
        column.exported("area_second", [each.areas[1] for each in compared]),
        column.number("share_first", "First higher", [each.shares[0] for each in compared], "percent"),
        column.number("share_second", "Second higher", [each.shares[1] for each in compared], "percent"),
        column.exported("share_tied", [each.shares[2] for each in compared]),
        column.count("crossings", "Crossings", [each.crossings for each in compared]),
        column.exported("difference", [each.difference for each in compared]),
        column.exported("lower", [each.interval[0] for each in compared]),
        column.exported("upper", [each.interval[1] for each in compared]),
        column.p_value("p_band", "p", [each.verdict.p for each in maps]),
        column.exported("p_curves", p_curves),
        column.exported("p_curves_adjusted", holm(p_curves)),
    ]
    footnote = Text(
        '"First higher" is the proportion of the ROC space\'s sectors in which the first curve lies above the second. '
        "The p value tests whether the curves differ in any region, and allows for all the sectors{and_pairs}.",
        and_pairs=" and pairs" if len(maps) > 1 else "",
    )
    return Table("sampling", "Comparison of the whole curves", columns, footnote=footnote)


def sectors_table(maps: Sequence[RegionMap]) -> Table:
    frames = []
    for each in maps:
        frame = pd.DataFrame(
            {"first": each.first.name, "second": each.second.name, "degrees": sector_degrees(each.lines)}
        )
        frame["difference"] = each.comparison.sectors
        frame["lower"], frame["upper"] = each.comparison.pointwise
        frame["simultaneous_lower"], frame["simultaneous_upper"] = each.comparison.simultaneous
        frames.append(frame)
    return Table.exported("sectors", "Sectors", pd.concat(frames, ignore_index=True))
