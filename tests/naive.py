"""The rules of pairing and ranking once more, as plainly as they can be written."""

import math

DAY = 24 * 3600


def prediction_for(key, predictions, match, tolerance):
    """Keys are (site, seconds)."""
    site, time = key
    own = sorted((at, value) for (place, at), value in predictions.items() if place == site)
    if match == "daily":
        values = [value for at, value in own if at // DAY == time // DAY]
        return sum(values) / len(values) if values else None
    if key in predictions or match == "exact":
        return predictions.get(key)
    near = [(at, value) for at, value in own if abs(at - time) <= tolerance]
    if match == "nearest":
        return min(near, key=lambda entry: (abs(entry[0] - time), entry[0]))[1] if near else None
    before, after = [entry for entry in near if entry[0] < time], [entry for entry in near if entry[0] > time]
    if not before or not after:
        return None
    (t0, v0), (t1, v1) = before[-1], after[0]
    return v0 + (v1 - v0) * (time - t0) / (t1 - t0)


def rmse(errors, keys):
    return float(f"{math.sqrt(sum(errors[key] ** 2 for key in keys) / len(keys)):.11e}")


def ranking(errors, min_coverage):
    """From each version's errors by sample, in the order recorded, to (version, rank, n, rmse) of the ranked."""
    field = [version for version in errors if errors[version]]

    def covering(part):
        return sorted(
            (version for version in field if part <= errors[version].keys()), key=lambda v: rmse(errors[v], part)
        )

    order = sorted(field, key=lambda version: -len(errors[version]))
    if not order:
        return []
    basis = start = set(errors[order[0]])
    for version in order[1:]:
        part = basis & errors[version].keys()
        if part and len(part) / len(start) >= min_coverage and covering(part)[0] == version:
            basis = part
    scores = {version: rmse(errors[version], basis) for version in covering(basis)}
    return [
        (version, 1 + sum(other < own for other in scores.values()), len(basis), own) for version, own in scores.items()
    ]
