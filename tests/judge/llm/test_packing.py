from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from clinjudge.judge.llm.packing import even_batches, overlapping_parts

COSTS = st.lists(st.integers(1, 60), min_size=1, max_size=60)


@given(COSTS, st.integers(1, 300), st.integers(1, 20))
def test_batches_hold_each_item_once_within_the_limits(costs, room, most):
    batches = even_batches(costs, room, most)
    assert [index for batch in batches for index in batch] == list(range(len(costs)))
    assert all(len(b) <= most and (len(b) == 1 or sum(costs[i] for i in b) <= room) for b in batches)


@given(COSTS, st.integers(240, 600))
def test_parts_cover_the_text_and_overlap(costs, room):
    parts = overlapping_parts(costs, room)
    assert (parts[0].start, parts[-1].stop) == (0, len(costs))
    assert all(first.start < second.start < first.stop < second.stop for first, second in pairwise(parts))
    assert all(sum(costs[index] for index in part) <= room for part in parts)
