"""The sites and kept columns of a dataset's samples. Each is read once, when it is first needed."""

import json
from functools import cached_property

import numpy as np

from gof_tracker.evaluation.arrays import Samples
from gof_tracker.evaluation.scoring.grouping import Grouping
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
        from gof_tracker.storage.labels import SITES

        return list(SITES.texts(self._session, self._dataset).to_pylist())

    def kept_columns(self) -> list[str]:
        from gof_tracker.storage.labels import ATTRIBUTES

        texts = ATTRIBUTES.texts(self._session, self._dataset).to_pylist()
        return sorted({name for text in texts for name in json.loads(text)})

    def kept(self, column: str) -> Grouping:
        """The column's different values, and the position among them for each code of attributes."""
        from gof_tracker.storage.labels import ATTRIBUTES

        if column not in self._columns:
            coded = ATTRIBUTES.members(self._session, self._dataset, column).dictionary_encode()
            self._columns[column] = Grouping(coded.dictionary.to_pylist(), coded.indices.to_numpy().astype(np.int64))
        return self._columns[column]
