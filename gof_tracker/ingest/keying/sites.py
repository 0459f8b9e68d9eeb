"""From a delivery's sites to the dataset's codes for them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gof_tracker.evaluation.arrays import Ints
from gof_tracker.reading.cells.columns import first
from gof_tracker.reading.delivery import Delivery
from gof_tracker.storage.labels import SITES
from gof_tracker.storage.session import Session
from gof_tracker.storage.state import State


def site_codes(session: Session, state: State, delivery: Delivery) -> Ints:
    if delivery.sites is None:
        return np.zeros(len(delivery), np.int64)
    coded = delivery.sites.dictionary_encode()
    known = SITES.count(session, state.dataset_id)
    codes = SITES.encode(session, state.dataset_id, coded.dictionary)
    if not delivery.roles.site_was_named and (codes >= SITES.first_code + known).any():
        _require_one_spelling(delivery, SITES.texts(session, state.dataset_id), known)
    by_row: Ints = np.append(codes, 0)[coded.indices.fill_null(-1).to_numpy()]
    return by_row


def _require_one_spelling(delivery: Delivery, sites: pa.Array, n_known: int) -> None:
    """A new site that differs from another only in how it is typed would split that one in two."""
    plain = pc.utf8_rtrim(pc.utf8_lower(pc.utf8_normalize(sites, "NFKC")), ".")
    earliest = pc.index_in(plain, plain).to_numpy()
    if len(twins := np.flatnonzero(earliest != np.arange(len(sites)))) and twins[-1] >= n_known:
        column = delivery.roles.site[0]
        raise delivery.table.fault(
            first(pc.equal(delivery.sites, sites[twins[-1]])),
            column,
            f"is spelled almost as the site {sites[earliest[twins[-1]]].as_py()!r}."
            f" Spell them alike or, if they are two sites, confirm that with --site {column!r}.",
        )
