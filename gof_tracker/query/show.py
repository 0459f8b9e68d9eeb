"""`show`: one version, on its own pairs."""

from gof_tracker.clock import instant
from gof_tracker.evaluation.account import near_misses
from gof_tracker.evaluation.statistics import reasons_undefined
from gof_tracker.query.bias import needs_serial_p, serial_p
from gof_tracker.query.boards import about
from gof_tracker.query.question import Question
from gof_tracker.records import Account, Promotion, Run, VersionDetail
from gof_tracker.rows import Rows
from gof_tracker.standings.scope import Group
from gof_tracker.storage import versions
from gof_tracker.storage.series import joined_predictions
from gof_tracker.storage.versions import Version


def show(question: Question, version: Version) -> list[VersionDetail]:
    session, state = question.session, question.state
    params, equation = versions.shared_definition(version, versions.definitions(session, state, version.members))
    runs = [
        Run(instant(at), n, note, file_name, file_hash, commit, None if dirty is None else bool(dirty), user)
        for at, n, note, file_name, file_hash, commit, dirty, user in versions.runs_of(session, state, version.members)
    ]
    promotions = [] if version.joined else _promotions(question, version)
    is_archived = version.id in versions.archived(session, state)
    details = [
        VersionDetail(  # type: ignore[misc]
            *about(question, question.counts(group), version, entrant.moments.n),
            *entrant.statistics(),
            n_versions=version.n_versions,
            unit=state.settings.unit,
            params=params,
            equation=equation,
            aliases=[promotion.alias for promotion in promotions if promotion.until is None],
            archived=is_archived,
            undefined=reasons_undefined(entrant.moments),
            samples=account(question, group, version, entrant.moments.n),
            runs=Rows.of(Run, runs),
            promotions=Rows.of(Promotion, promotions),
            pooled=question.pooled(group),
            group=group.name,
        )
        for group, (entrant,) in zip(question.scope.groups, question.entrants([version]), strict=True)
    ]
    for group, detail in zip(question.scope.groups, details, strict=True):
        if needs_serial_p(group, detail):
            detail.sign_p_serial = serial_p(group, group.pairs(version.members))
    return details


def account(question: Question, group: Group, version: Version, paired: int) -> Account:
    state = question.state
    n_samples, _, n_scorable = question.counts(group)
    near, advice = 0, None
    if paired < n_scorable and state.revision.keyed_by_time:
        predictions = joined_predictions(question.session, state, version.members)
        near, advice = near_misses(
            group.samples, predictions, group.pairs(version.members), state.settings, state.revision.whole_days
        )
    return Account(paired, n_scorable - paired - near, near, n_samples - n_scorable, advice)


def _promotions(question: Question, version: Version) -> list[Promotion]:
    found: list[Promotion] = []
    holding: dict[str, Promotion] = {}
    for alias, holder, at in versions.promotions(question.session, question.state):
        if alias in holding:
            holding.pop(alias).until = instant(at)
        if holder == version.id:
            holding[alias] = Promotion(alias, version.model, version.version, instant(at), None)
            found.append(holding[alias])
    return found
