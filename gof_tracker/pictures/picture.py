"""A finished chart, for a file or a notebook."""

import os
from dataclasses import dataclass
from typing import Any

import vl_convert

from gof_tracker.output.files import kind_of, replacing
from gof_tracker.pictures.style import Chart, finished

EXTENSIONS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class Picture:
    """`chart` is an Altair chart, to change or combine as you like."""

    chart: Chart

    def specification(self) -> dict[str, Any]:
        """Vega-Lite, with the data in it."""
        return dict(finished(self.chart).to_dict(validate=False))

    def save(self, path: str | os.PathLike[str]) -> None:
        kind = kind_of(path, EXTENSIONS)
        with replacing(path) as draft:
            if kind == "svg":
                draft.write_text(self._repr_svg_(), encoding="utf-8")
            elif kind == "png":
                draft.write_bytes(vl_convert.vegalite_to_png(self.specification(), ppi=200))
            else:
                draft.write_bytes(vl_convert.vegalite_to_pdf(self.specification()))

    def _repr_svg_(self) -> str:
        return vl_convert.vegalite_to_svg(self.specification())
