"""Pages about two versions."""

from gof_tracker.common.words import counted, rounded, with_unit
from gof_tracker.evaluation.statistics.table import find_statistic
from gof_tracker.output.details import pairs_table
from gof_tracker.output.fit_tables import fit_table, serial_note
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.wording import scoring_notes, spoken, unit_of
from gof_tracker.results.records import Comparison
from gof_tracker.results.rows import Rows


def p_in_words(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {rounded(p, 2)}"


def _verdict_sentence(found: Comparison) -> str:
    if found.p_value is None:
        verdict = f"The difference between {found.a} and {found.b} could not be tested: {found.reason}."
    elif found.verdict == "no_clear_difference":
        verdict = f"No clear difference between {found.a} and {found.b}."
    else:
        better, worse = (found.a, found.b) if found.verdict == "a_better" else (found.b, found.a)
        verdict = f"{better} is better than {worse}."
    facts = (
        f"On {counted(found.n, f'shared {found.counted}')}, {found.a} has {spoken(found.metric)}"
        f" {with_unit(found.score_a, unit_of(found.metric, found.unit))} and {found.b} {rounded(found.score_b)},"
        f" a difference of {rounded(found.difference)}"
    )
    if found.p_value is not None:
        interval = "" if found.ci_low is None else f"95% interval {rounded(found.ci_low)} to {rounded(found.ci_high)}; "
        facts += f" ({interval}{p_in_words(found.p_value)}, {found.method})"
    return f"{verdict} {facts}.{_wins_sentence(found)}"


def _wins_sentence(found: Comparison) -> str:
    if found.wins_a is None or found.wins_b is None or not found.n_groups:
        return ""
    is_across = "n_groups" in found.statistics_a.further
    parts = counted(found.n_groups, "group" if is_across else "site")
    wins = {found.a: found.wins_a, found.b: found.wins_b}
    metric = find_statistic(found.metric)
    if not is_across and metric and found.difference:
        behind = found.a if metric.shortfall(found.difference) > 0 else found.b
        if 2 * wins[behind] > found.n_groups:
            return f" But most sites say otherwise: {behind} is better at {wins[behind]:,} of the {parts}."
    return f" Of the {parts}, {found.a} is better in {found.wins_a:,} and {found.b} in {found.wins_b:,}."


def compare_page(found: Comparison) -> Page:
    yield _verdict_sentence(found)
    yield from scoring_notes([found.scoring], found.pooled)
    yield fit_table([found.statistics_a, found.statistics_b], [found.a, found.b], found.unit)
    yield from serial_note([found.statistics_a, found.statistics_b])
    if found.params:
        yield Grid(["param", found.a, found.b], [(name, *values) for name, values in found.params.items()])
    if found.moved_most:
        yield f"The {found.counted}s on which the squared errors differ most:"
        names = found.moved_most.filled()
        titles = {"predicted_a": found.a, "predicted_b": found.b}
        yield pairs_table(found.moved_most, names, [titles.get(name, name) for name in names])


def comparisons_page(found: Rows[Comparison]) -> Page:
    """A row for each group."""
    groups = list(found)
    first = groups[0]
    header = ["group", "n", first.a, first.b, "p", "better"]
    rows: list[list[object]] = [
        [each.group, each.n, each.score_a, each.score_b, each.p_value, _better_one(each)] for each in groups
    ]
    if "wins_a" in found.names:
        header.append("wins")
        for row, each in zip(rows, groups, strict=True):
            row.append(None if each.wins_a is None else f"{each.wins_a:,} to {each.wins_b:,}")
    for name in ("skill", "relative"):
        if name in first.statistics_a.further:
            header += [f"{name} of {first.a}", f"{name} of {first.b}"]
            for row, each in zip(rows, groups, strict=True):
                row += [each.statistics_a.further[name], each.statistics_b.further[name]]
    unit = unit_of(first.metric, found.unit)
    yield f"{spoken(first.metric)}{f' in {unit}' if unit else ''} on the samples that both cover:"
    yield Grid(header, rows)
    for reason in dict.fromkeys(each.reason for each in groups if each.p_value is None):
        yield f"Where there is no p: {reason}."
    yield from scoring_notes([first.scoring], any(each.pooled for each in groups))


def _better_one(found: Comparison) -> str:
    if found.p_value is None:
        return "not tested"
    return {"a_better": found.a, "b_better": found.b, "no_clear_difference": "not clear"}[found.verdict]
