"""Fit what was guessed about an input to the dataset that it goes to, and say which columns were taken."""

import shlex
from dataclasses import replace

import numpy as np

from gof_tracker.common.clock import NO_TIME
from gof_tracker.common.errors import GofError
from gof_tracker.common.notices import logger
from gof_tracker.common.words import listing
from gof_tracker.ingest.keying.repeats import times_repeat
from gof_tracker.reading.cells.units import symbol_of
from gof_tracker.reading.delivery import Delivery
from gof_tracker.reading.roles.found import Guess
from gof_tracker.storage.state import Revision


def fitted(delivery: Delivery, revision: Revision) -> Delivery:
    """A dataset keeps its key, whatever else can be recognised in a later input."""
    hint = ""
    if revision.keyed_by is None:
        delivery, hint = _as_first_input(delivery)
    else:
        delivery = delivery.without(_unwanted(delivery, revision))
    if Guess.CLOCK in delivery.roles.guesses and revision.whole_days:
        delivery = _by_date_if_possible(delivery)
    # A label such as "mg/L as N" is not known to differ from what a comment says.
    if delivery.unit_is_described and revision.settings.unit and not symbol_of(revision.settings.unit):
        delivery = replace(delivery, unit=None)
    by_position = "" if delivery.roles.id or delivery.roles.time else " Rows pair by position."
    _say(delivery, by_position + hint)
    return delivery


def fitted_for_score(delivery: Delivery) -> Delivery:
    """Each row is a pair already, so a guessed time is not worth a refusal."""
    if Guess.TIME in delivery.roles.guesses and not _is_readable(delivery):
        delivery = delivery.without({Guess.TIME})
    delivery, _ = _as_first_input(delivery)
    _say(delivery, "")
    return delivery


def _is_readable(delivery: Delivery) -> bool:
    try:
        return delivery.times is not None
    except GofError:
        return False


def _unwanted(delivery: Delivery, revision: Revision) -> set[Guess]:
    unwanted = set()
    if revision.keyed_by == "time":
        unwanted.add(Guess.SITE)
    if not revision.keyed_by_time:
        unwanted.add(Guess.UNSTABLE_ID)
        if revision.keyed_by == "position" or not delivery.roles.id:
            unwanted.add(Guess.COORDINATES)
        # Here a site and a time only describe samples, and are wanted where the stored ones have them too.
        are_first = not revision.n_samples
        if not (delivery.observed is not None and (revision.sole_site or are_first)):
            unwanted.add(Guess.SITE)
        if not (delivery.observed is not None and delivery.roles.id and (revision.times or are_first)):
            unwanted.add(Guess.TIME)
        if revision.whole_days:
            unwanted.add(Guess.CLOCK)
    if revision.times == "clock" and Guess.TIME not in delivery.roles.guesses:
        unwanted.add(Guess.ZONE)
    return unwanted


def _as_first_input(delivery: Delivery) -> tuple[Delivery, str]:
    """A guessed time becomes the key only if it tells the rows apart, or the rows cannot do without it."""
    roles = delivery.roles
    holds_pairs = delivery.observed is not None and bool(delivery.predicted)
    if roles.rival_times and not roles.id:
        if not holds_pairs:
            raise GofError(
                f"{delivery.name}: {listing(roles.rival_times)} could each be the time column."
                " Name one with --time, or pair by position with --time none."
            )
        return delivery, f" To pair by time, name one of {listing(roles.rival_times)} with --time."
    if Guess.TIME not in roles.guesses or roles.id or delivery.duplicates:
        return delivery, ""
    repeat = times_repeat(delivery)
    if holds_pairs and (repeat or _lacks_times(delivery)):
        hint = f" Not every row has a time of its own; to pair by time all the same, use {_as_options(roles.time)}."
        return delivery.without({Guess.TIME}), hint
    return delivery, " Times repeat; to pair by position instead, use --time none." if repeat else ""


def _as_options(time: list[str]) -> str:
    return " ".join(f"--time {shlex.quote(name)}" for name in time)


def _lacks_times(delivery: Delivery) -> bool:
    assert delivery.times is not None and delivery.observed is not None
    return bool(((delivery.times.micros == NO_TIME) & ~np.isnan(delivery.observed)).any())


def _by_date_if_possible(delivery: Delivery) -> Delivery:
    """Samples with bare dates pair with the dates of an input that has one row a day."""
    daily = delivery.without({Guess.CLOCK})
    return daily if daily.duplicates or not times_repeat(daily) else delivery


def _say(delivery: Delivery, more: str) -> None:
    roles = delivery.roles
    if roles.not_observed and not roles.observed and not delivery.options.get("ignore_observed"):
        more += f" {roles.not_observed[0]!r} seems to be a coordinate; if it is observed, name it with --observed."
    if delivery.options.get("wide") or roles.site_columns:
        more += " Leave a column out with --exclude."
    taken = delivery.in_words()
    logger.info(f"Took {taken}.{more}" if taken else more.strip())
