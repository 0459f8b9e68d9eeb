"""xarray's datasets and arrays, and NetCDF files, which it opens."""

import math
import sys
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import pandas as pd

from gof_tracker.common import limits
from gof_tracker.common.errors import GofError
from gof_tracker.reading.cells.units import symbol_of
from gof_tracker.reading.formats import frames
from gof_tracker.reading.formats.request import Request
from gof_tracker.reading.names import KEY_ROLES, any_role_of, role_of
from gof_tracker.reading.table import Table, check_row_count


def _is_a(data: Any, kind: str) -> bool:
    """Without importing xarray, which is optional."""
    return "xarray" in sys.modules and isinstance(data, getattr(sys.modules["xarray"], kind))


def is_dataset(data: Any) -> bool:
    return _is_a(data, "Dataset")


def read_arrays(arrays: dict[str, Any], beside: Any) -> Table:
    """As `frames.read_arrays`. A DataArray is a Series, unless something else gives the key."""
    found = [name for name, values in arrays.items() if _is_a(values, "DataArray")]
    has_key = beside is not None or arrays.keys() & KEY_ROLES
    plain = {name: arrays[name].to_numpy() if has_key else _as_series(arrays[name]) for name in found}
    table = frames.read_arrays(arrays | plain, beside)
    return replace(table, is_xarray=True) if found and not has_key else table


def read_netcdf(name: str, data: bytes, request: Request) -> Table:
    if not find_spec("netCDF4") or not find_spec("xarray"):
        raise GofError(f"{name} is a NetCDF file. To read it, install the extra `netcdf`: pip install '.[netcdf]'")
    import xarray

    try:
        with xarray.open_dataset(data, engine="netcdf4", decode_coords="all", decode_timedelta=False) as opened:
            return replace(read_dataset(name, opened, request), name=name, first_row=1, is_xarray=False)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise GofError(f"{name} cannot be read as NetCDF ({cause}). Write it again.") from None


def read_dataset(name: str, dataset: Any, request: Request) -> Table:
    """A row for each point of the values' dimensions. Variables on other dimensions are left out."""
    dimensions = _dimensions_of_values(dataset, request)
    dimensions |= {dimension for dimension, size in dataset.sizes.items() if size == 1 and _is_key(dimension)}
    dataset = _squeezed(dataset.drop_dims([dimension for dimension in dataset.dims if dimension not in dimensions]))
    # A single number, such as a map projection, describes the file and is no value.
    constants = [key for key, variable in dataset.variables.items() if not variable.dims and not _is_key(key)]
    dataset = dataset.drop_vars(constants)
    n_rows = math.prod(dataset.sizes.values())
    check_row_count(n_rows, name, "Select some of its points first.")
    limits.check_input_size(n_rows * sum(variable.dtype.itemsize for variable in dataset.variables.values()), name)
    if not dataset.dims:
        raise GofError(f"{name} has no variable with a dimension. Give one value for each row.")
    frame = dataset.to_dataframe()
    # A coordinate that is only an attribute, such as an elevation, is not among the values.
    wanted = [key for key in frame if key in dataset.data_vars or _is_key(key) or str(key).casefold() in request.named]
    units = {str(key): symbol_of(str(variable.attrs.get("units", ""))) for key, variable in dataset.data_vars.items()}
    table = frames.read_frame(_without_counters(frame[wanted], dataset))
    return replace(table, is_xarray=True, described_units={key: unit for key, unit in units.items() if unit})


def _as_series(array: Any) -> Any:
    """With its dimensions in one order, so that two arrays line up."""
    array = _squeezed(array.reset_coords(drop=True))
    if not array.dims or not any(dimension in array.coords for dimension in array.dims):
        return array.to_numpy()
    return array.transpose(*sorted(array.dims, key=str)).to_series()


def _is_key(name: object) -> bool:
    return any_role_of(str(name)) in KEY_ROLES


def _dimensions_of_values(dataset: Any, request: Request) -> set[Any]:
    variables = {str(key).casefold(): variable for key, variable in dataset.data_vars.items()}
    named = [variables[key] for key in request.named - request.as_text if key in variables]
    usual = [variable for key, variable in variables.items() if role_of(key) in ("observed", "predicted")]
    if named or usual:
        return {dimension for variable in named or usual for dimension in variable.dims}
    numeric = [variable for variable in variables.values() if variable.dtype.kind in "fiu"]
    return set(max(numeric, key=lambda variable: variable.size).dims) if numeric else set(dataset.dims)


def _squeezed(labelled: Any) -> Any:
    """Without dimensions of one step that tell nothing, such as a single depth."""
    lone = [
        dimension
        for dimension, size in labelled.sizes.items()
        if size == 1 and not _is_key(dimension) and labelled[dimension].dtype.kind in "fiu"
    ]
    return labelled.squeeze(lone[: len(labelled.dims) - 1])


def _without_counters(frame: pd.DataFrame, dataset: Any) -> pd.DataFrame:
    """A dimension with no coordinate only counts. It is dropped where it is alone, or a variable names its steps."""
    named = {variable.dims for key, variable in dataset.variables.items() if _is_key(key)}
    counters = [
        dimension
        for dimension in dataset.dims
        if dimension not in dataset.coords and (len(dataset.dims) == 1 or (dimension,) in named)
    ]
    return frame.reset_index(counters, drop=True) if counters else frame
