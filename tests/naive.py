"""The rules of pairing and ranking once more, as plainly as they can be written."""

import math
from datetime import datetime, timedelta

DAY = 24 * 3600
START = datetime(2020, 1, 30)


def reading(seconds):
    return START + timedelta(seconds=seconds)


def prediction_for(key, predictions, match, tolerance):
    """Keys are a site, and the seconds since START on its clock."""
    site, time = key
    own = sorted((at, value) for (place, at), value in predictions.items() if place == site)
    if match in ("daily", "monthly"):
        period = "%Y-%m-%d" if match == "daily" else "%Y-%m"
        values = [value for at, value in own if f"{reading(at):{period}}" == f"{reading(time):{period}}"]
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


def forecasts_for(key, forecasts, match, tolerance):
    """Forecasts have a third part in their keys, and a value for each level and for "point". NaN is a lacking one."""
    found = {}
    for step in {step for site, _, step in forecasts if site == key[0]}:
        series = {(site, time): values for (site, time, own), values in forecasts.items() if own == step}
        values = {
            name: prediction_for(key, {at: each.get(name, math.nan) for at, each in series.items()}, match, tolerance)
            for name in {name for each in series.values() for name in each}
        }
        if values["point"] is not None:
            found[step] = {name: value for name, value in values.items() if not math.isnan(value)}
    return found


def wis(observed, forecast):
    losses = [((observed <= q) - level) * (q - observed) for level, q in forecast.items() if level != "point"]
    return 2 * sum(losses) / len(losses) if losses else None


def rmse(errors, keys):
    return float(f"{math.sqrt(sum(errors[key] ** 2 for key in keys) / len(keys)):.11e}")


def variation(observed, part, whole):
    mean = sum(observed[key] for key in whole) / len(whole)
    if len({observed[key] for key in whole}) == 1:
        return len(part) / len(whole)
    return sum((observed[key] - mean) ** 2 for key in part) / sum((observed[key] - mean) ** 2 for key in whole)


def model_of(version):
    return version.partition("@")[0]


def per_model(errors):
    models = {}
    for version, own in errors.items():
        models[model_of(version)] = models.get(model_of(version), {}) | own
    return models


def ranking(errors, observed, min_coverage):
    return explained_ranking(errors, observed, min_coverage)[0]


def explained_ranking(errors, observed, min_coverage):
    """From each version's errors by sample, in the order recorded, to (version, rank, n, rmse) of the ranked,
    and the rules that had a say."""
    field, rules = [version for version in errors if errors[version]], set()

    def covering(part):
        return sorted(
            (version for version in field if part <= errors[version].keys()), key=lambda v: rmse(errors[v], part)
        )

    order = sorted(field, key=lambda version: -len(errors[version]))
    if not order:
        return [], rules
    basis = start = set(errors[order[0]])
    for version in order[1:]:
        part = basis & errors[version].keys()
        share, varied = len(part) / len(start) + 1e-9, variation(observed, part, start) + 1e-9
        if part and part != basis and share >= min_coverage:
            if min(share, varied) >= 0.99:
                basis, rule = part, "small gap"
            elif covering(part)[0] != version:
                rule = "does not come first"
            elif varied >= min_coverage - 0.3:
                basis, rule = part, "comes first"
            else:
                rule = "skips the extremes"
            rules.add(rule)

    paired = {key for version in field for key in errors[version]}
    apart = {key for version in field if basis.isdisjoint(errors[version]) for key in errors[version]}
    if 5 * len(apart) > len(paired):
        return [], {"apart"}

    scores = {version: rmse(errors[version], basis) for version in covering(basis)}
    models, winner = per_model(errors), errors[covering(basis)[0]]
    for model, *_ in ranking(models, observed, min_coverage)[:1] if models.keys() != errors.keys() else []:
        both = winner.keys() & models[model].keys()
        if model not in map(model_of, scores) and (not both or rmse(models[model], both) < rmse(winner, both)):
            return [], {"a model is better"}
    return [
        (version, 1 + sum(other < own for other in scores.values()), len(basis), own) for version, own in scores.items()
    ], rules


def some_keys(chance, keys, observed):
    """What a version may cover: all, all but a gap, one part of several, or only the calm samples."""
    by_time = sorted(keys, key=lambda key: key[::-1])
    half, third, tenth = len(keys) // 2, len(keys) // 3, len(keys) // 10
    return chance.choice(
        [
            keys,
            *[chance.sample(keys, len(keys) - 1)] * 3,
            *[chance.sample(keys, len(keys) - tenth - chance.randint(0, 1))] * 2,
            sorted(keys, key=lambda key: observed.get(key, 0))[:-tenth],
            *[keys[:half], keys[half:]] * 2,
            by_time[:third],
            by_time[-third:],
            chance.sample(keys, 2),
        ]
    )


def some_value(chance):
    """Mostly calm, with a few floods."""
    return chance.randint(1, 9) if chance.random() < 0.92 else chance.randint(20, 40)
