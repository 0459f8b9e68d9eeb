"""From places in a ranking to the lines of a board, with the reason why a version is unranked."""

from collections.abc import Mapping, Sequence

import numpy as np

from gof_tracker.clock import NO_TIME, iso
from gof_tracker.evaluation.ranking import Basis, Place, Rule
from gof_tracker.evaluation.statistics import reasons_undefined
from gof_tracker.standings.scope import Group
from gof_tracker.standings.selection import Contest
from gof_tracker.storage.board import Line
from gof_tracker.storage.versions import Version
from gof_tracker.words import counted, rounded


def rule_for(group: Group, contest: Contest) -> Rule:
    least = group.state.revision.min_coverage if contest.min_coverage is None else contest.min_coverage
    return Rule(contest.metric, least, group, contest.common)


def lines_of(
    group: Group, rule: Rule, basis: Basis, places: Sequence[Place], versions: Mapping[int, Version]
) -> list[Line]:
    """The first of the places is the winner's, if there is one."""
    lines = []
    for place in places:
        note, beats = None, False
        if place.key is None:
            winner = versions[places[0].entrant.id] if places[0].key is not None else None
            note, beats = _why_unranked(group, rule, basis, place, winner)
        lines.append(
            Line(versions[place.entrant.id], place.key, place.entrant.moments.n, note, beats, place.statistics())
        )
    return lines


def _why_unranked(group: Group, rule: Rule, basis: Basis, place: Place, winner: Version | None) -> tuple[str, bool]:
    metric = rule.metric.name
    if not place.moments.n:
        return "has no pairs", False
    if rule.metric.of(place.moments) is None:
        return f"has no {metric}: {reasons_undefined(place.moments)[metric]}", False
    if winner is None:
        return (f"has no {metric} on the {counted(basis.n, 'sample')} that all versions share", False)
    overlap = rule.overlap(place.entrant.id, winner.id, basis)
    if overlap.n_in_basis == basis.n:
        return f"has no {metric} on the samples of the basis", False
    note = f"covers {overlap.n_in_basis:,} of the {counted(basis.n, 'sample')} of the basis"
    if not overlap.n:
        return f"{note}, and shares none with {winner.label}", False
    note += (
        f"; on the {overlap.n:,} that it shares with {winner.label},"
        f" its {metric} is {rounded(overlap.score)} against {rounded(overlap.winner_score)}"
    )
    if overlap.beats_winner:
        note += f"; {_way_to_rank(group, rule, place.entrant.id, winner.id)} would rank it"
    return note, overlap.beats_winner


def _way_to_rank(group: Group, rule: Rule, version: int, winner: int) -> str:
    """The period within which the version covers enough of the winner's samples, if there is one."""
    own, rival = (group.samples.time[group.pairs(id).row] for id in (version, winner))
    first, last = int(own.min()), int(own.max())
    if first != NO_TIME:
        shared = int(np.isin(group.pairs(version).row, group.pairs(winner).row).sum())
        since, until = (f"--{name} {_spelled(group, time)}" for name, time in (("since", first), ("until", last)))
        for option, within in ((since, rival >= first), (f"{since} {until}", (rival >= first) & (rival <= last))):
            if shared >= rule.min_coverage * within.sum() - 1e-9:
                return option
    return "--common"


def _spelled(group: Group, time: int) -> str:
    moment = group.state.revision.time_of(time)
    assert moment is not None
    return moment.date().isoformat() if group.state.revision.whole_days else iso(moment)
