from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.terms import hashed, term_ids
from memories.recall.index import UserIndex
from tests.recall.indexes import NOW, PLAIN

WORDS = ["plum", "kiln", "harp", "reef"]
PROBE = np.array([0.6, 0, -0.8], np.float32)


def vector(*values):
    return np.array(values, ">f2").tobytes()


seqs = st.integers(0, 12)
entries = st.builds(
    PLAIN._replace,
    seq=seqs,
    vector=st.none() | st.builds(vector, *[st.integers(-3, 3)] * 3),
    terms=st.lists(st.sampled_from(WORDS)).map(" ".join).map(term_ids),
    conversation=st.integers(-(2**63), 2**63 - 1),
)
updates = st.tuples(st.lists(entries, max_size=4), st.sets(seqs, max_size=3))


def contents(index):
    return (
        [column.tolist() for column in index.columns._replace(slot=index.columns.seq)],
        index.products(PROBE).round(3).tolist(),
        index.holding(hashed(WORDS)).tolist(),
    )


@given(st.lists(updates, max_size=8))
def test_updates_equal_a_rebuild_and_leave_earlier_snapshots_alone(steps):
    index, held, snapshots = UserIndex.build([]), {}, []
    with patch("memories.recall.index.MAX_LOOSE_SLOTS", 5):
        for upserts, removed in steps:
            index = index.updated(upserts, removed)
            held |= {entry.seq: entry for entry in upserts}
            held = {seq: entry for seq, entry in held.items() if seq not in removed}
            snapshots.append((index, contents(UserIndex.build(list(held.values())))))
    assert [contents(index) for index, _ in snapshots] == [expected for _, expected in snapshots]


def test_a_small_update_shares_the_bulk_of_the_index():
    index = UserIndex.build([PLAIN._replace(seq=n, vector=vector(1, n, 0)) for n in range(400)])
    assert index.updated([PLAIN._replace(seq=400)], [7]).base is index.base


def test_endless_edits_do_not_grow_the_index():
    entry = PLAIN._replace(vector=vector(*range(64)))
    index, sizes = UserIndex.build([entry]), []
    for _ in range(600):
        index = index.updated([entry], [])
        sizes.append(index.nbytes)
    assert max(sizes[300:]) <= max(sizes[:300])


def test_vectors_of_different_widths_are_refused():
    index = UserIndex.build([PLAIN._replace(vector=vector(1, 0))])
    with pytest.raises(ValueError, match="embedders differ"):
        index.contrasted(PROBE)


def test_core_memories_in_force_come_most_important_first():
    core, now = PLAIN._replace(core=True), NOW.timestamp()
    index = UserIndex.build(
        [
            core._replace(seq=1, importance=0.7),
            core._replace(seq=2, importance=0.9),
            core._replace(seq=3, status="superseded"),
            core._replace(seq=4, valid_until=now - 1),
            PLAIN._replace(seq=5, importance=1),
        ]
    )
    assert index.core_seqs(now) == [2, 1]
