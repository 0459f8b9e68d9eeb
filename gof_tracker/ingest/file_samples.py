"""A delivery's rows as samples and pairs of their own, with no dataset to key them or to code their columns."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Floats, Ints, Keys, Matched, Pairs, Samples
from gof_tracker.evaluation.calendar import PERIODS
from gof_tracker.evaluation.leads import LeadSamples, leads_of, seem_monthly
from gof_tracker.evaluation.pairing.matchers import matched
from gof_tracker.evaluation.pairing.pair import censoring_applied, look_monthly, several_in_a_period
from gof_tracker.evaluation.scoring.grouping import Grouping
from gof_tracker.evaluation.settings import Settings
from gof_tracker.ingest.keying.axis import axis_values
from gof_tracker.ingest.keying.keyed_rows import KeyedRows
from gof_tracker.ingest.keying.matching import CLASHES
from gof_tracker.ingest.keying.repeats import RowIndex, one_per_key, own_keys, time_keys
from gof_tracker.ingest.runs.delivered import delivered
from gof_tracker.reading.cells.columns import distinct
from gof_tracker.reading.cells.labels import read_labels
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.state import Revision


class FilePairs(NamedTuple):
    samples: Samples  # each has its row as its number, and NaN where it cannot be scored
    pairs: Matched


def file_pairs(delivery: Delivery, censoring: str, tz: str | None) -> FilePairs:
    if delivery.observed is None or delivery.censored is None or len(delivery.predicted) != 1:
        raise GofError("score takes one observed and one predicted column. To rank several, record them.")
    rows: RowIndex = slice(None)
    every_row = np.arange(len(delivery))
    if delivery.roles.id or delivery.roles.time or delivery.quantiles or delivery.axis:
        rows, observed, pairs = _paired_by_key(delivery, delivery.observed, delivery.censored, tz)
    else:
        observed, (predicted,) = delivery.observed, delivery.predicted.values()
        pairs = Matched(every_row, predicted).where_given(predicted)
    observed = censoring_applied(observed, delivery.censored[rows], censoring)
    nothing, number = np.broadcast_to(np.int64(0), len(observed)), every_row[rows]
    site = nothing if delivery.sites is None else distinct(delivery.sites)[1][rows]
    time = time_keys(delivery, tz).time_or_id[rows] if delivery.times else np.broadcast_to(NO_TIME, len(observed))
    return FilePairs(Samples(nothing, nothing, number, observed, nothing, site, time, nothing), pairs)


def along_the_leads(delivery: Delivery, found: FilePairs, tz: str | None) -> tuple[Samples, Pairs]:
    """With an axis, a row for each pair."""
    samples, pairs = found
    if pairs.axis is None:
        return samples, pairs
    whole_days = bool(delivery.times and delivery.times.whole_days)
    revision = Revision(
        axis=delivery.axis, whole_days=whole_days, monthly=seem_monthly(samples.time, tz), settings=Settings(tz=tz)
    )
    each = samples[pairs.row]
    rows = LeadSamples(**vars(each), axis=pairs.axis, lead=leads_of(revision.lead_rule, pairs.axis, each.time))
    return rows, Pairs(np.arange(len(pairs)), pairs.predicted, pairs.table)


def file_labels(delivery: Delivery, grouping: str, samples: Samples) -> Grouping:
    names, of_row = distinct(delivery.sites if grouping == "site" else read_labels(delivery.table, grouping[1:]))
    return Grouping(names, of_row[samples.number])


def file_grouping(delivery: Delivery, given: str, option: str) -> str:
    name, axis = given.casefold().replace("_", "-"), "lead" if delivery.axis == "issued" else delivery.axis
    is_role = delivery.roles.time if name in PERIODS else name == axis or (name == "site" and delivery.roles.site)
    if is_role and option != "--weight":
        return name
    if option == "--average":
        raise GofError(f"{delivery.name} has no times for --average {given}. Name their column with --time.")
    return f"={delivery.table.find(given, option)}"


def _paired_by_key(
    delivery: Delivery, observed: Floats, censored: Ints, tz: str | None
) -> tuple[RowIndex, Floats, Matched]:
    """The samples' rows, values and pairs. As in `record`, each side settles its repeated keys alone."""
    ((column, predicted),), n = delivery.predicted.items(), len(delivery)
    keys, has_key = Keys(np.zeros(n, np.int64), np.arange(n)), np.ones(n, bool)
    if delivery.roles.id or delivery.roles.time:
        keys, has_key = own_keys(delivery, tz)
    rows, observed = one_per_key(delivery, keys, has_key & ~np.isnan(observed), observed, censored)
    replicates, axis = delivery.duplicates == "keep", axis_values(delivery)
    if delivery.axis == "issued" and delivery.issued and tz:
        axis = delivery.issued.read_in(tz, delivery.issued.unzoned)
    settled = replace(delivery, duplicates="mean") if replicates else delivery
    predictions = delivered(settled, KeyedRows(keys, has_key, Revision(), axis=axis), column, False).predictions
    if delivery.roles.time and not delivery.roles.id:
        _refuse_monthly_samples(delivery, keys[rows], predictions, tz)
    pairs = matched(keys[rows], predictions, Settings(), 0)
    if replicates and axis is None:  # each may have a prediction of its own
        own = predicted[rows][pairs.row]
        pairs = replace(pairs, predicted=np.where(np.isnan(own), pairs.predicted, own))
    return rows, observed, pairs


def _refuse_monthly_samples(delivery: Delivery, samples: Keys, predictions: Keys, tz: str | None) -> None:
    whole_days = bool(delivery.times and delivery.times.whole_days)
    if look_monthly(samples, tz, whole_days) and several_in_a_period(samples, predictions, "monthly", tz):
        raise GofError(
            f"{CLASHES['monthly']} To pair them with the month's mean, give {delivery.name} to `gof add-samples` with"
            " --match monthly, and then to `gof record`. To score its rows as they stand, use --time none."
        )
