"""The sites and kept columns of a dataset's samples. Each is read once, when it is first needed."""

import json
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.evaluation.arrays import Samples
from gof_tracker.evaluation.grouping import Grouping
from gof_tracker.storage.labels import ATTRIBUTES, SITES
from gof_tracker.storage.session import Session


class StoredLabels:
    def __init__(self, session: Session, dataset: int) -> None:
        self._session, self._dataset = session, dataset
        self._columns: dict[str, Grouping] = {}

    def __call__(self, grouping: str, samples: Samples) -> Grouping:
        if grouping == "site":
            return Grouping(["", *self.sites], samples.site)
        names, of_code = self.kept(grouping.removeprefix("="))
        return Grouping(names, of_code[samples.attributes])

    @cached_property
    def sites(self) -> list[str]:
        """In the order of their codes."""
        return list(SITES.texts(self._session, self._dataset).to_pylist())

    def kept_columns(self) -> list[str]:
        return sorted({name for text in self._attributes.to_pylist() for name in json.loads(text)})

    def kept(self, column: str) -> Grouping:
        """The column's different values, and the position among them for each code of attributes."""
        if column not in self._columns:
            # Weights make as many different attributes as there are samples, so Arrow parses them.
            lines = pa.ListArray.from_arrays(
                [0, len(self._attributes) + 1], pa.concat_arrays([_NONE, self._attributes])
            )
            only = pa.json.ParseOptions(pa.schema([(column, pa.string())]), unexpected_field_behavior="ignore")
            table = pa.json.read_json(pa.BufferReader(pc.binary_join(lines, "\n")[0].as_buffer()), parse_options=only)
            coded = table[column].combine_chunks().fill_null("").dictionary_encode()
            self._columns[column] = Grouping(coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64))
        return self._columns[column]

    @cached_property
    def _attributes(self) -> pa.Array:
        return ATTRIBUTES.texts(self._session, self._dataset)


_NONE = pa.array(["{}"])  # the attributes of code 0
