"""Charts and their rows, as the report holds them."""

import base64
import gzip
import json
from typing import Any

from gof_tracker.pictures.figure import Figure
from gof_tracker.pictures.picture import Picture
from gof_tracker.pictures.style import legend_as_text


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
