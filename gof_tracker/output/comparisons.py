"""Pages about two versions."""

from collections.abc import Callable
from operator import attrgetter

from gof_tracker.common.words import counted, rounded, with_unit
from gof_tracker.evaluation.statistics.table import find_statistic
from gof_tracker.output.fit_tables import fit_table, serial_note
from gof_tracker.output.page import Grid, Page
from gof_tracker.output.rankings import POOLED, scoring_notes, spoken, unit_of
from gof_tracker.results.records import Comparison
from gof_tracker.results.rows import Rows


def p_in_words(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {rounded(p, 2)}"


def verdict_sentence(found: Comparison) -> str:
    low, high = (found.a, found.b) if found.verdict == "a_better" else (found.b, found.a)
    verdict = f"{low} is better than {high}."
    if found.p_value is None:
        verdict = f"The difference between {found.a} and {found.b} could not be tested: {found.reason}."
    elif found.verdict == "no_clear_difference":
        verdict = f"No clear difference between {found.a} and {found.b}."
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
    yield verdict_sentence(found)
    yield from scoring_notes([found.scoring])
    yield from [POOLED] if found.pooled else []
    yield fit_table([found.statistics_a, found.statistics_b], [found.a, found.b], found.unit)
    yield from serial_note([found.statistics_a, found.statistics_b])
    if found.params:
        yield Grid(["param", found.a, found.b], [(name, *values) for name, values in found.params.items()])
    if found.moved_most:
        yield f"The {found.counted}s on which the squared errors differ most:"
        names = found.moved_most.filled()
        titles = {"predicted_a": found.a, "predicted_b": found.b}
        yield Grid([titles.get(name, name) for name in names], found.moved_most.tuples(names))


def comparisons_page(found: Rows[Comparison]) -> Page:
    a, b = found[0].a, found[0].b
    better = {"a_better": a, "b_better": b, "no_clear_difference": "not clear"}
    verdicts = ["not tested" if each.p_value is None else better[each.verdict] for each in found]
    added: dict[str, Callable[[Comparison], object]] = {}
    if "wins_a" in found.names:
        added["wins"] = lambda each: None if each.wins_a is None else f"{each.wins_a:,} to {each.wins_b:,}"
    for name in (name for name in ("skill", "relative") if name in found[0].statistics_a.further):
        added[f"{name} of {a}"] = attrgetter(f"statistics_a.{name}")
        added[f"{name} of {b}"] = attrgetter(f"statistics_b.{name}")
    rows = [
        (
            each.group,
            each.n,
            each.score_a,
            each.score_b,
            each.p_value,
            verdict,
            *(value(each) for value in added.values()),
        )
        for each, verdict in zip(found, verdicts, strict=True)
    ]
    metric, unit = found[0].metric, unit_of(found[0].metric, found.unit)
    yield f"{spoken(metric)}{f' in {unit}' if unit else ''} on the samples that both cover:"
    yield Grid(["group", "n", a, b, "p", "better", *added], rows)
    yield from (
        f"Where there is no p: {reason}."
        for reason in dict.fromkeys(each.reason for each in found if each.p_value is None)
    )
    yield from scoring_notes([found[0].scoring])
    yield from [POOLED] if any(each.pooled for each in found) else []
