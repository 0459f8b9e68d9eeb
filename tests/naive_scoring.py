"""The scoring options once more, in plain pandas. A frame has a row for each sample, and a column for each version."""

import numpy as np
import pandas as pd

PERIODS = {
    "day": lambda time: time.dt.strftime("%Y-%m-%d"),
    "week": lambda time: time.dt.strftime("%G-W%V"),
    "month": lambda time: time.dt.strftime("%Y-%m"),
    "quarter": lambda time: time.dt.year.astype(str) + "-Q" + time.dt.quarter.astype(str),
    "year": lambda time: time.dt.year.astype(str),
}
TRANSFORMS = {None: lambda values: values, "log10": np.log10, "ln": np.log, "log1p": np.log1p, "sqrt": np.sqrt}


def _varies(values, w):
    return np.ptp(values[w > 0]) > 1e-12


def _nse(o, p, w):
    spread = np.average((o - np.average(o, weights=w)) ** 2, weights=w)
    return 1 - np.average((p - o) ** 2, weights=w) / spread if _varies(o, w) else np.nan


def _r(o, p, w):
    if not _varies(o, w) or not _varies(p, w):
        return np.nan
    covariance = np.cov(o, p, aweights=w, bias=True)
    return covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1])


# Each with the function that makes lower better.
METRICS = {
    "rmse": (lambda o, p, w: np.sqrt(np.average((p - o) ** 2, weights=w)), np.positive),
    "mae": (lambda o, p, w: np.average(abs(p - o), weights=w), np.positive),
    "mean_error": (lambda o, p, w: np.average(p - o, weights=w), np.abs),
    "ubrmse": (lambda o, p, w: np.sqrt(np.cov(p - o, aweights=w, bias=True)), np.positive),
    "median_ae": (lambda o, p, w: np.median(abs(p - o)), np.positive),
    "nse": (_nse, np.negative),
    "r": (_r, np.negative),
}


def labels(frame, groupings):
    columns = [PERIODS[name](frame["time"]) if name in PERIODS else frame[name] for name in groupings]
    return pd.Series(list(map(" / ".join, zip(*columns, strict=True))) if columns else "", frame.index)


def prepared(frame, column, options):
    """For each pair or mean: its part, its weight, and the values o and p. `unit` says which one a sample is in."""
    pairs = pd.DataFrame({"part": labels(frame, options.get("across", [])), "o": frame["observed"], "p": frame[column]})
    pairs["w"] = frame["w"] if "weight" in options else 1.0
    pairs["unit"] = (
        labels(frame, ["site", options["average"], *options.get("across", [])]) if "average" in options else frame.index
    )
    pairs = pairs.dropna()
    means = pairs.assign(o=pairs["o"] * pairs["w"], p=pairs["p"] * pairs["w"])
    means = means.groupby("unit").agg({"part": "first", "o": "mean", "p": "mean", "w": "mean"})
    with np.errstate(all="ignore"):
        for side in "op":
            means[side] = TRANSFORMS[options.get("transform")](means[side] / means["w"]).replace(-np.inf, np.nan)
    return means, pairs["unit"]


def usable(frame, column, options):
    """The samples that the version pairs, as far as the transform lets it."""
    for side, name in (("o", "observed"), ("p", column)):
        means, unit = prepared(frame, name, options)
        frame = frame.loc[unit.index[unit.map(means[side]).notna()]]
    return frame.index


def part_scores(frame, column, options, metric):
    """Of the parts whose observations allow one."""
    function, scores = METRICS[metric][0], {}
    for name, part in prepared(frame, column, options)[0].dropna(subset="o").groupby("part"):
        o, p, w = (part[side].to_numpy() for side in "opw")
        if not np.isnan(function(o, o, w)):
            scores[name] = np.nan if np.isnan(p).any() else float(function(o, p, w))
    return pd.Series(scores, dtype=float)


def score(frame, column, options, metric):
    scores = part_scores(frame, column, options, metric)
    if 2 * scores.isna().sum() >= len(scores):
        return None
    worst = scores[METRICS[metric][1](scores).idxmax()]
    return scores.fillna(worst).agg(options.get("summary", "median"))


def leaderboard(frame, versions, options):
    """The rows of one group, by model. With `common` the basis is what all share, and else each has its own pairs."""
    metric = options["metric"]
    shortfall = METRICS[metric][1]
    own = {name: usable(frame, name, options) for name in versions}
    field = [name for name in versions if score(frame.loc[own[name]], name, options, metric) is not None]

    def shared_score(name, rivals, statistic=metric):
        rows = own[name]
        for rival in rivals:
            rows = rows.intersection(own[rival])
        return score(frame.loc[rows], name, options, statistic)

    rows = {}
    for name in field:
        rivals = field if options.get("common") else []
        if shared_score(name, rivals) is None:
            continue
        rows[name] = {each: shared_score(name, rivals, each) for each in {metric, "rmse", "nse"}}
        if baseline := options.get("baseline"):
            mine, theirs = shared_score(name, [*rivals, baseline]), shared_score(baseline, [*rivals, name])
            rows[name]["skill"] = 1 - abs(mine) / abs(theirs) if theirs and mine is not None else None
        if options.get("pairwise"):
            both = [(shared_score(name, [rival]), shared_score(rival, [name])) for rival in field]
            rows[name]["relative"] = np.exp(np.mean([np.log(abs(a / b)) for a, b in both if a and b]))
    if options.get("common") and rows:
        basis = frame.loc[sorted(set.intersection(*(set(own[name]) for name in field)))]
        parts = pd.DataFrame({name: shortfall(part_scores(basis, name, options, metric)) for name in rows})
        for name, row in rows.items():
            row["n"] = prepared(basis, name, options)[0]["o"].count()
            if "across" in options:
                row |= {"n_groups": len(parts), "wins": np.isclose(parts[name], parts.min(axis=1), 1e-12, 0).sum()}
    if options.get("pairwise") and options.get("baseline"):
        scale = rows[options["baseline"]]["relative"]
        rows = {name: row | {"relative": row["relative"] / scale} for name, row in rows.items()}
    return dict(sorted(rows.items(), key=lambda item: item[1].get("relative", shortfall(item[1][metric]))))
