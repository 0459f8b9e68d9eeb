"""A leaderboard's --columns: fields, statistics and params."""

from gof_tracker.common.errors import unknown
from gof_tracker.evaluation.ranking.entrant import Version
from gof_tracker.evaluation.statistics.statistic import Statistic
from gof_tracker.evaluation.statistics.table import FURTHER, STATISTICS, STORED, find_statistic
from gof_tracker.query.question import Question
from gof_tracker.results.records import Standing
from gof_tracker.results.rows import Rows, field_names
from gof_tracker.storage.runs import definitions, shared_definition

_FIRST = ("group", "rank", "model", "version", "n_versions")
_LAST = ("skill", "relative", "tied", "scoring")  # an option has asked for each


def further_among(columns: list[str]) -> list[Statistic]:
    """Those that the columns may mean."""
    if "all" in map(str.lower, columns):
        columns = [*columns, *FURTHER]
    return [each for each in map(find_statistic, columns) if each and each.name not in STORED]


def with_columns(question: Question, rows: Rows[Standing], shown: list[Version], wanted: list[str]) -> Rows[Standing]:
    """A param goes before a further statistic of its name. One that has a field's name is `params.NAME`."""
    defined = definitions(question.session, question.state, question.version_ids)
    known = sorted({name for definition in defined.values() for name in definition.params})
    params = [shared_definition(version, defined).params for version in shown]
    fields = {*field_names(Standing), *_LAST, question.rank_by.metric.name}
    columns, names = dict(rows.columns), [name for name in _FIRST if name in rows.names]
    for name in wanted:
        if name.lower() in rows.names and (name.lower() in fields or name not in known):
            names.append(name.lower())
        elif name == "params":
            columns[name] = params
            names.append(name)
        elif (param := name.removeprefix("params.")) in known:
            names.append(f"params.{name}" if name in fields else name)
            columns[names[-1]] = [each.get(param) for each in params]
        elif name.lower() == "all":
            names += [*STORED, *(each for each in rows.further if find_statistic(each))]
        elif named := find_statistic(name):
            names.append(named.name)
        else:
            raise unknown("column", name, dict.fromkeys([*known, "params", *rows.names, *STATISTICS]))
    rows.names = list(dict.fromkeys([*names, *(name for name in _LAST if name in rows.names)]))
    rows.columns = dict.fromkeys(rows.names, ()) | columns  # without rows, there are no further statistics
    return rows
