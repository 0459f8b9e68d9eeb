"""The table of statistics. It feeds the computation, the rankings, the checks, the help and the docs.

Error is predicted minus observed. The first eleven follow Table 8 of USGS Scientific Investigations
Report 2010-5008.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from gof_tracker.common.errors import GofError, unknown
from gof_tracker.common.options import listed_names
from gof_tracker.evaluation.statistics import flow_duration
from gof_tracker.evaluation.statistics import formulas as f
from gof_tracker.evaluation.statistics.quantile_scores import OF_ALL_LEVELS, all_of, at_levels, interval_statistic
from gof_tracker.evaluation.statistics.statistic import Levels, Loss, Statistic

_OfPairs = partial(Statistic, from_moments=False)
_OfOrder = partial(Statistic, from_moments=False, takes_weights=False)

# fmt: off
_STORED = [
    Statistic("n", "Pairs", "number of pairs", "highest", lambda p: p.moments.n),
    Statistic("mean_error", "Mean error", "Σ error / n", "nearest",
              lambda p: p.moments.errors / p.moments.n, "{}", "near 0"),
    Statistic("mare_pct", "Mean absolute relative error",
              "100 × mean(abs(error) / abs(observed)), without the pairs whose observed value is 0",
              "lowest", f.mare, "%", "<= 50", loss=Loss(f.percentage_errors)),
    Statistic("mse", "Mean squared error", "Σ error² / n", "lowest", f.mse, "({})²", loss=Loss(f.errors, 2)),
    Statistic("rmse", "Root mean squared error", "√mse", "lowest", f.rmse, "{}", loss=Loss(f.errors, 2, root=True)),
    Statistic("r2", "Squared correlation", "r²", "highest", lambda p: f.correlation(p) ** 2, "", ">= 0.6"),
    Statistic("nse", "Nash-Sutcliffe (sklearn r2_score)", "1 − Σ error² / Σ (observed − its mean)²",
              "highest", f.nse, "", ">= 0.6", loss=Loss(f.standard_errors, 2)),
    Statistic("n_negative", "Predictions too low", "pairs with error < 0", "lowest",
              lambda p: p.moments.n_negative, "", "similar"),
    Statistic("n_positive", "Predictions too high", "pairs with error > 0", "lowest",
              lambda p: p.moments.n_positive, "", "similar"),
    Statistic("sign_p", "Sign test, p", "exact two-sided binomial probability of those counts; 1 if both are 0",
              "highest", f.sign_p, "", "> 0.05", takes_weights=False),
    Statistic("sign_z", "Sign test, z",
              "max(0, abs(n_positive − n_negative) − 1) / √(n_positive + n_negative); 0 if both are 0",
              "lowest", f.sign_z, "", "< 1.96", takes_weights=False),
    Statistic("n_zero", "Predictions exact", "pairs with error = 0", "highest",
              lambda p: p.moments.n - p.moments.n_negative - p.moments.n_positive),
    Statistic("n_zero_observed", "Observed zeros", "pairs left out of mare_pct", "lowest",
              lambda p: p.moments.n_zero_observed),
    Statistic("mae", "Mean absolute error", "Σ abs(error) / n", "lowest",
              lambda p: p.moments.absolute_errors / p.moments.n, "{}", loss=Loss(f.errors)),
    Statistic("max_error", "Largest error", "max(abs(error))", "lowest",
              lambda p: p.moments.max_error, "{}", takes_weights=False),
    Statistic("pbias_pct", "Percent bias", "100 × Σ error / Σ observed", "nearest",
              lambda p: 100 * f.relative_bias(p), "%"),
    Statistic("r", "Correlation", "Pearson correlation of predicted and observed", "highest", f.correlation),
    Statistic("kge_2009", "Kling-Gupta (2009)",
              "1 − √((r − 1)² + (α − 1)² + (β − 1)²), with α the ratio of standard deviations and β of means",
              "highest", lambda p: f.kling_gupta(p, by_variation=False)),
    Statistic("kge_2012", "Kling-Gupta (2012)", "as kge_2009, with α the ratio of coefficients of variation",
              "highest", lambda p: f.kling_gupta(p, by_variation=True)),
    Statistic("rsr", "RMSE / standard deviation", "rmse / population standard deviation of observed",
              "lowest", f.rsr, loss=Loss(f.standard_errors, 2, root=True)),
]
_FURTHER = [
    _OfOrder("median_ae", "Median absolute error", "median(abs(error))", "lowest",
             lambda p: p.groups.median(abs(p.error)), "{}"),
    _OfPairs("ubrmse", "Unbiased RMSE", "population standard deviation of the errors", "lowest", f.ubrmse, "{}"),
    Statistic("nrmse_pct", "RMSE / mean", "100 × rmse / mean(observed)", "lowest",
              lambda p: 100 * f.rmse(p) / f.positive_mean(p), "%", loss=Loss(f.errors_over_mean, 2, root=True)),
    _OfPairs("smape_pct", "Symmetric percentage error",
             "200 × mean(abs(error) / (abs(observed) + abs(predicted))), where 0/0 is 0", "lowest",
             lambda p: p.groups.mean(f.symmetric_errors(p)), "%", loss=Loss(f.symmetric_errors), is_mean=True),
    _OfPairs("mase", "Mean absolute scaled error", "mean(abs(error) / the site's scale)", "lowest",
             lambda p: p.groups.mean(f.scaled_errors(p)), loss=Loss(f.scaled_errors), needs_history=True),
    _OfOrder("spearman", "Rank correlation", "r of the ranks; equal values share their mean rank", "highest",
             f.spearman),
    Statistic("ccc", "Lin's concordance", "2 × covariance / (the two population variances + mean_error²)",
              "highest", f.concordance),
    _OfPairs("willmott_d", "Index of agreement",
             "1 − Σ error² / Σ (abs(predicted − mean observed) + abs(observed − its mean))²", "highest", f.agreement),
    Statistic("kge_alpha", "Ratio of standard deviations", "predicted over observed", "nearest", f.deviation_ratio,
              target=1),
    Statistic("kge_beta", "Ratio of means", "predicted over observed", "nearest", lambda p: 1 + f.relative_bias(p),
              target=1),
    _OfOrder("kge_np", "Kling-Gupta, non-parametric",
             "as kge_2009, with spearman for r, and α = 1 − ½ Σ abs(the difference of the sorted shares of each sum)",
             "highest", f.nonparametric_kling_gupta),
    _OfOrder("fhv_pct", "High-flow bias", "percent bias of the highest 2% of each side's sorted values", "nearest",
             flow_duration.high_flow_bias, "%"),
    _OfOrder("fms_pct", "Mid-slope bias",
             "percent bias of the drop in ln(value) from 20% to 70% exceedance", "nearest",
             flow_duration.mid_slope_bias, "%"),
    _OfOrder("flv_pct", "Low-flow bias",
             "−1 × percent bias of Σ ln(value / the lowest) over each side's lowest 30%", "nearest",
             flow_duration.low_flow_bias, "%"),
]
# fmt: on

# The stored ones have columns in the database. The further ones are worked out when they are named.
STORED = {entry.name: entry for entry in _STORED}
FURTHER = {entry.name: entry for entry in _FURTHER}
STATISTICS = STORED | FURTHER | {name: make() for name, make in OF_ALL_LEVELS.items()}
OTHER_NAMES = {"mape": "mare_pct", "bias": "mean_error", "kge": "kge_2009", "pearson_r2": "r2", "r2_score": "nse"}
_OF_POINTS = [*_STORED, *_FURTHER]
RMSE = STATISTICS["rmse"]


def find_statistic(name: str) -> Statistic | None:
    spelled = name.strip().lower()
    return STATISTICS.get(OTHER_NAMES.get(spelled, spelled)) or interval_statistic(spelled)


def statistic(name: str) -> Statistic:
    if (found := find_statistic(name)) is None:
        raise unknown("statistic", name, [*STATISTICS, *OTHER_NAMES, "within_80", "width_80"])
    return found


def statistics_named(columns: object) -> list[Statistic]:
    """`all` stands for every statistic of points, and `with_levels` adds those of quantiles."""
    given = listed_names(columns, "--columns")
    return [each for name in given for each in (_OF_POINTS if name.lower() == "all" else [statistic(name)])]


def are_all(columns: Sequence[Statistic]) -> bool:
    """Whether they ask for every statistic, and so for those of any quantiles too."""
    return all(each in columns for each in FURTHER.values())


def with_levels(columns: Sequence[Statistic], levels: Levels) -> list[Statistic]:
    """The columns, for quantiles at these levels."""
    return [at_levels(each, levels) for each in columns] + (all_of(levels) if are_all(columns) else [])


def own_statistic(function: Callable[..., Any], taken: Collection[str]) -> Statistic:
    """A user's function of the observed and the predicted values. It goes by its name, unless that is `taken`."""
    name = str(getattr(function, "__name__", ""))
    if not name.isidentifier():
        name = "custom"
    elif name in taken or name.startswith(("n_", "_")) or find_statistic(name):
        name = f"custom_{name}"
    return _OfOrder(name, name, "", "lowest", partial(f.applied, function, name))


def metric_named(given: object, taken: Collection[str]) -> Statistic:
    if callable(given):
        return own_statistic(given, taken)
    if not isinstance(given, str):
        raise GofError(f"metric= takes a statistic's name, or a function of observed and predicted; not {given!r:.60}.")
    return statistic(given)
