"""The leading versions' scores over a moving window of the samples' time."""

from datetime import timedelta

import numpy as np

from gof_tracker.common import clock
from gof_tracker.common.clock import DAY, HOUR, MINUTE, NO_TIME, SECOND, duration_text
from gof_tracker.common.errors import GofError
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.pictures import style
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.leaders import Leaders, legend_names, long_table
from gof_tracker.pictures.measure import notes_on_scoring
from gof_tracker.pictures.subject import on_axis, time_title

_MOST_VERSIONS = 5
_USUAL = [SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 6 * HOUR]
_USUAL += [days * DAY for days in (1, 7, 14, 30, 90, 180, 365, 730, 1826, 3652, 10957, 36524)]
_MEANS = {"day": DAY, "week": 7 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_LEAST_TIMES = 6  # in a usual window
_WORK = 60_000_000  # pairs looked at; the scorer's start costs as much as 30,000


def times_of(leaders: Leaders) -> Ints:
    """The different times of the basis, in order."""
    times = leaders.question.scope.samples.time[leaders.basis]
    return np.unique(times[times != NO_TIME])


def usual_window(leaders: Leaders, times: Ints) -> int | None:
    """A round length, near a tenth of the span, that holds several times. None if it could hardly move."""
    if len(times) < 2:
        return None
    span = int(times[-1] - times[0])
    step = max(span // (len(times) - 1), _MEANS.get(leaders.question.selection.scoring.average or "", 0))
    return next((window for window in _USUAL if max(span // 15, _LEAST_TIMES * step) <= window <= span * 2 / 3), None)


def chosen_window(leaders: Leaders, times: Ints, given: str | timedelta | None) -> int:
    name, average = leaders.question.state.name, leaders.question.selection.scoring.average
    if len(times) < 2:
        raise GofError(f"The paired samples of {name!r} have {'one time' if len(times) else 'no times'}. Try groups.")
    if given is None:
        if (usual := usual_window(leaders, times)) is None:
            raise GofError(f"{name!r} has too few times for a moving window. Try groups, or give a short --window.")
        return usual
    window = clock.window(given, "--window")
    if window > (span := int(times[-1] - times[0])):
        raise GofError(f"--window {given} cannot move: the samples span {duration_text(span)}. Give a shorter one.")
    if average and window < _MEANS[average]:
        raise GofError(f"--window {given} is shorter than the means of --average {average}. Give a longer one.")
    return window


def rolling(leaders: Leaders, times: Ints, window: int) -> Figure:
    """A window holds the samples up to its end that are later than its length before that."""
    question, scope, versions = leaders.question, leaders.question.scope, leaders.versions[:_MOST_VERSIONS]
    cost = len(versions) * leaders.n_rivals * (len(scope.samples) + 30_000)
    ends = _ends(times, window, int(np.clip(_WORK // cost, 30, 300)))
    time, values, sizes = scope.samples.time, np.empty((len(versions), len(ends))), []
    for at, end in enumerate(ends):
        within = leaders.basis & (time > end - window) & (time <= end)
        values[:, at] = [leaders.values(scope, version, within)[0] for version in versions]
        sizes.append(np.count_nonzero(within))
    # No line bridges a time at which the window is empty.
    stretch = np.cumsum(np.diff(times, prepend=times[0]) > window)[times.searchsorted(ends)]
    by_version = dict(zip(versions, values, strict=True))
    frame = long_table(by_version, time=on_axis(question, ends), pairs=sizes, stretch=stretch)
    names = legend_names(versions)
    x, y = style.times(time_title(question)), style.scores(leaders.measure.axis_title, frame["value"])
    length = duration_text(window)
    notes = [leaders.about(versions), f"Each point scores the {length} up to it.", *notes_on_scoring(question)]
    title = f"{leaders.measure.title} over a moving window of {length}"
    return Figure(style.lines(frame, x, y, names), title, notes, wide=True, legend=names)


def _ends(times: Ints, window: int, most: int) -> Ints:
    """Times of samples, evenly spread from the first whole window to the newest sample."""
    whole: Ints = times[times >= times[0] + window]
    if len(whole) <= most:
        return whole
    evenly = whole[-1] - np.linspace(0, whole[-1] - whole[0], most).astype(np.int64)
    spread: Ints = whole[np.unique(whole.searchsorted(evenly))]
    return spread
