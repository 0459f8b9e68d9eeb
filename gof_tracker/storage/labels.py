"""Ids, sites and attributes are stored once, and stand as integer codes everywhere else."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import bindparam, func, select

from gof_tracker.common.arrow import joined
from gof_tracker.common.memory import release_after
from gof_tracker.evaluation.arrays import Ints
from gof_tracker.storage import schema
from gof_tracker.storage.session import Session

_LOOKUP = 1_000  # labels per indexed query
_BLOCK = 250_000
_HASHED = 4_000_000  # at a time, as a hash table takes several times its labels' memory

_labels, _blocks = schema.label.c, schema.label_block.c
_own_labels, _own_blocks = (
    (table.dataset_id == bindparam("dataset")) & (table.kind == bindparam("kind")) for table in (_labels, _blocks)
)
_BLOCKS = select(_blocks.data).where(_own_blocks).order_by(_blocks.code).execution_options(binary=True)
_LAST_CODE = select(func.max(_labels.code)).where(_own_labels)
_CODES = select(_labels.label, _labels.code).where(_own_labels, _labels.label.in_(bindparam("texts", expanding=True)))


@dataclass(frozen=True)
class Labels:
    kind: int
    first_code: int

    def encode(self, session: Session, dataset: int, labels: pa.Array) -> Ints:
        """The labels' codes, with new ones stored in order of appearance. A null is 0."""
        known = self.count(session, dataset)
        if len(labels) * 30 > known:
            codes = self._match(labels, self.texts(session, dataset))
        else:
            texts, found = self._look_up(session, dataset, labels.drop_null().unique().to_pylist())
            codes = found.take(pc.index_in(labels, texts))
        release_after(len(labels))
        unseen = pc.and_(codes.is_null(), labels.is_valid())
        result: Ints = codes.fill_null(0).to_numpy(zero_copy_only=False, writable=True)
        if unseen.true_count:
            start = self.first_code + known
            positions, fresh = _distinct(labels.filter(unseen))
            result[unseen.to_numpy(zero_copy_only=False)] = positions + start
            release_after(len(labels))
            self._add(session, dataset, start, fresh)
        return result

    def texts(self, session: Session, dataset: int) -> pa.Array:
        """Every label, in the order of the codes."""
        blocks = pa.array(session.column(_BLOCKS, dataset=dataset, kind=self.kind), pa.binary())
        return pc.split_pattern(blocks, b"\x00").flatten().cast(pa.string())

    def members(self, session: Session, dataset: int, name: str) -> pa.Array:
        """Of labels that are JSON objects, one member of each: "" where it lacks it, and first "" for the code 0."""
        from pyarrow import json

        # Weights make as many different labels as there are samples, so Arrow parses them.
        objects = pa.concat_arrays([pa.array(["{}"]), self.texts(session, dataset)])
        lines = joined(objects, "\n").as_buffer()
        only = json.ParseOptions(pa.schema([(name, pa.string())]), unexpected_field_behavior="ignore")
        return json.read_json(pa.BufferReader(lines), parse_options=only)[name].combine_chunks().fill_null("")

    def from_rows(self, session: Session, dataset: int) -> pa.Array:
        query = select(_labels.label).where(_own_labels).order_by(_labels.code)
        return pa.array(session.column(query, dataset=dataset, kind=self.kind), pa.string())

    def rebuild_blocks(self, session: Session, dataset: int) -> None:
        session.run(schema.label_block.delete().where(_own_blocks), dataset=dataset, kind=self.kind)
        self._add_blocks(session, dataset, self.first_code, self.from_rows(session, dataset))

    def count(self, session: Session, dataset: int) -> int:
        last = session.value(_LAST_CODE, dataset=dataset, kind=self.kind)
        return 0 if last is None else int(last) + 1 - self.first_code

    def _match(self, labels: pa.Array, stored: pa.Array) -> pa.Array:
        codes = pa.nulls(len(labels), pa.int64())
        for start in range(0, len(stored), _HASHED):
            found = pc.index_in(labels, stored[start : start + _HASHED]).cast(pa.int64())
            codes = pc.coalesce(codes, pc.add(found, self.first_code + start))
            release_after(len(labels))
        return codes

    def _look_up(self, session: Session, dataset: int, wanted: list[str]) -> tuple[pa.Array, pa.Array]:
        found: dict[str, int] = {}
        for start in range(0, len(wanted), _LOOKUP):
            rows = session.rows(_CODES, dataset=dataset, kind=self.kind, texts=wanted[start : start + _LOOKUP])
            found.update((row.label, row.code) for row in rows)
        return pa.array(found, pa.string()), pa.array(found.values(), pa.int64())

    def _add(self, session: Session, dataset: int, start: int, labels: pa.Array) -> None:
        codes = np.arange(start, start + len(labels))
        session.load(schema.label, dataset_id=dataset, kind=self.kind, code=codes, label=labels)
        self._add_blocks(session, dataset, start, labels)

    def _add_blocks(self, session: Session, dataset: int, start: int, labels: pa.Array) -> None:
        for at in range(0, len(labels), _BLOCK):
            some = labels[at : at + _BLOCK].cast(pa.binary())
            data = joined(some, b"\x00").as_py()
            row = {"dataset_id": dataset, "kind": self.kind, "code": start + at, "data": data}
            session.insert(schema.label_block, [row])


def _distinct(labels: pa.Array) -> tuple[Ints, pa.Array]:
    """Each label's position among the distinct ones, and those in order of appearance."""
    positions, rows, parts = np.empty(len(labels), np.int64), np.arange(len(labels)), list[pa.Array]()
    while len(labels):
        head, rest = labels[:_HASHED].dictionary_encode(), labels[_HASHED:]
        release_after(len(rest))
        n_earlier = sum(map(len, parts))
        positions[rows[:_HASHED]] = head.indices.to_numpy() + n_earlier
        parts.append(head.dictionary)
        if not len(rest):
            break
        found, rows = pc.index_in(rest, head.dictionary).fill_null(-1).to_numpy(), rows[_HASHED:]
        positions[rows] = found + n_earlier
        labels, rows = rest.filter(pa.array(found < 0)), rows[found < 0]
        release_after(len(rest))
    return positions, pa.concat_arrays(parts)


# An id that is a plain whole number is its own code, so the other ids take the negative ones.
IDS = Labels(0, -(2**31))
SITES = Labels(1, 1)
ATTRIBUTES = Labels(2, 1)  # a sample's kept columns, as one JSON object
