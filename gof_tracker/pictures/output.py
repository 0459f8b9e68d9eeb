"""A finished chart: for a file, a notebook or the report."""

import base64
import gzip
import json
import os
from dataclasses import dataclass
from typing import Any

import vl_convert

from gof_tracker.output.files import kind_of, replacing
from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.style import Chart, finished, legend_as_text

KINDS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Picture:
    """`chart` is an Altair chart, to change or combine as you like."""

    chart: Chart

    def specification(self) -> dict[str, Any]:
        """Vega-Lite, with the data in it."""
        return dict(finished(self.chart).to_dict(validate=False))

    def save(self, path: str | os.PathLike[str]) -> None:
        kind = kind_of(path, KINDS)
        with replacing(path) as draft:
            if kind == "svg":
                draft.write_text(self._repr_svg_(), encoding="utf-8")
            elif kind == "png":
                draft.write_bytes(vl_convert.vegalite_to_png(self.specification(), ppi=200))
            else:
                draft.write_bytes(vl_convert.vegalite_to_pdf(self.specification()))

    def _repr_svg_(self) -> str:
        return vl_convert.vegalite_to_svg(self.specification())


def fluid(figure: Figure) -> dict[str, Any]:
    """For the report, where a chart is as wide as its place."""
    filling = {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
    specification = Picture(figure.sized()).specification() | filling
    if figure.legend:  # the page sets it as text, which wraps
        _drop_legends(specification)
    words = {"title": figure.title, "notes": list(figure.notes), "legend": legend_as_text(figure.legend)}
    return words | {"wide": figure.wide, "specification": specification}


def _drop_legends(specification: dict[str, Any]) -> None:
    for channel in {"color", "shape"} & specification.get("encoding", {}).keys():
        specification["encoding"][channel]["legend"] = None
    for layer in specification.get("layer", ()):
        _drop_legends(layer)


def packed(content: object) -> str:
    """As the page holds it."""
    text = json.dumps(content, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 4, mtime=0)).decode()
