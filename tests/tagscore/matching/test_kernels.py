"""Each compiled loop against a plain statement of what it does."""

import random
from collections import defaultdict
from datetime import date
from itertools import groupby, pairwise

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from tagscore.matching import cells
from tagscore.matching.lists import (
    Lists,
    as_key,
    group_rows,
    join_lists,
    least_of_lists,
    sort_rows,
)
from tagscore.matching.numbering import Rows
from tagscore.matching.pairs import find_pairs
from tagscore.runtime import compiling
from tagscore.runtime.series import find_used, look_up
from tagscore.shards import hashing
from tagscore.shards.hashing import TextNumbers, hash_texts

TOPICS, ARTICLES = 70, 12


@pytest.fixture(autouse=True, params=[-1, 10**9], ids=["compiled", "plain"])
def _each_way(request, monkeypatch):
    monkeypatch.setattr(compiling, "plain_items_left", request.param)


def plain_hash(text):
    def mix(value):
        value = value * 0x9E3779B97F4A7C15 % 2**64
        return value ^ value >> 32

    data = text.encode()
    words = [data[start : start + 8] for start in range(0, len(data) - 8, 8)]
    value = mix(len(data))
    for word in [*words, data[-8:]]:
        value = mix(value ^ int.from_bytes(word, "little"))
    return mix(value)


def texts(seed):
    """Of every length around a word's, some of which differ in one byte only, and some in runs."""
    choose = random.Random(seed)
    distinct = ["x" * place + "é" + "x" * rest for place in range(18) for rest in range(10)]
    runs = [[text] * choose.randint(1, 3) for text in choose.choices(["", "a", *distinct], k=400)]
    return [text for run in runs for text in run] + distinct * 2


def test_the_hash_is_fixed():
    given = texts(0)
    assert hash_texts(pa.array(given)[5:]).tolist() == [plain_hash(text) for text in given[5:]]


@pytest.mark.parametrize("kept_bits", [2**64 - 1, 1 << 32])
@pytest.mark.parametrize("coded", [False, True])
def test_texts_get_one_number_each(kept_bits, coded, monkeypatch):
    monkeypatch.setattr(hashing, "KEPT_BITS", kept_bits)
    given, table = [*texts(1), None], TextNumbers()
    array = pa.array(given).dictionary_encode() if coded else pa.array(given)
    batches = [array[start : start + 90] for start in range(0, len(given), 90)]
    numbers = np.concatenate([table.number(batch) for batch in batches])
    assert table.texts.gather(numbers).to_list() == [text or "" for text in given]
    assert table.texts.n_unique() == table.count
    assert table.hashes.tolist() == [plain_hash(text) & kept_bits for text in table.texts]


def test_a_code_outside_its_dictionary_is_refused():
    for code in (2, -1):
        texts = pa.DictionaryArray.from_arrays([0, code], ["a", "b"], safe=False)
        with pytest.raises(IndexError):
            TextNumbers().number(texts)


def draw_rows(seed, height, are_together):
    """With short and long lists, repeats, unknown topics, and rows without a topic or a score."""
    draw = np.random.default_rng(seed)
    article = (draw.zipf(1.5, height) % ARTICLES).astype(np.uint32)
    if are_together:
        article.sort()
    topic = draw.integers(TOPICS + 2, size=height, dtype=np.uint32)
    score = np.where(topic > TOPICS, np.nan, draw.choice([-np.inf, -1, 0, 0.5, np.inf], height))
    bits = draw.choice(np.array([16, 32, 64], np.uint8), height)
    return Rows(article, topic, score, bits, attributes=None, votes=None)


def plain_pairs(rows, is_judged):
    """Each pair's highest score, and the fewest bits that it has."""
    given = defaultdict(list)
    for article, topic, *scored in zip(
        rows.article, rows.topic, rows.score, rows.bits, strict=True
    ):
        if topic < TOPICS and is_judged[article]:
            given[article, topic].append(tuple(scored))
    return {pair: min(given[pair], key=lambda row: (-row[0], row[1])) for pair in sorted(given)}


@pytest.mark.parametrize("are_together", [False, True])
@pytest.mark.parametrize("height", [0, 1, 60, 800])
@pytest.mark.parametrize("seed", range(3))
def test_rows_become_sorted_pairs_cells_and_ranks(seed, height, are_together):
    is_judged = np.arange(ARTICLES) != 2
    rows, true_rows = (draw_rows(each, height, are_together) for each in (seed, seed + 100))
    (pairs, tally), (truth, _) = (find_pairs(each, TOPICS, is_judged) for each in (rows, true_rows))
    expected, true = plain_pairs(rows, is_judged), plain_pairs(true_rows, is_judged)
    keys = list(zip(pairs.lists.articles(), pairs.topic, strict=True))
    assert keys == list(expected)
    assert list(zip(pairs.score, pairs.bits, strict=True)) == list(expected.values())
    for article, counts in enumerate(tally.rows()):
        topics = rows.topic[rows.article == article].tolist()
        known = [topic for topic in topics if topic < TOPICS]
        assert counts == (len(topics), len(known) - len(set(known)), topics.count(TOPICS))

    found = cells.match(truth, pairs)
    columns = found.article, found.topic, found.is_true, found.is_mentioned
    assert list(zip(*columns, strict=True)) == [
        (*cell, cell in true, cell in expected) for cell in sorted(true | expected)
    ]
    by_score = sorted(expected, key=lambda cell: (cell[0], -expected[cell][0], cell[1]))
    assert [keys[row] for row in pairs.ranked] == by_score


@pytest.mark.parametrize("sizes", [[], [0], [0, 0, 2, 0, 1, 3, 0]])
def test_lists_know_their_items(sizes):
    lists = Lists.of(np.array(sizes, np.uint32))
    items = [(article, place + 1) for article, size in enumerate(sizes) for place in range(size)]
    assert list(zip(lists.articles(), lists.places(), strict=True)) == items
    assert lists.only(lists.places() > 1).sizes.tolist() == [max(0, size - 1) for size in sizes]


def test_numbers_are_looked_up_and_marked():
    numbers = np.array([3, 0, 3], np.uint32)
    assert look_up(np.array([7, 8, 9, 10], np.uint32), numbers).tolist() == [10, 7, 10]
    assert find_used(numbers, 5).tolist() == [True, False, False, True, False]


def test_lists_are_summed():
    lists, topic = Lists.of(np.array([2, 0, 1, 2])), np.array([0, 2, 0, 1, 2], np.uint8)
    assert lists.sums(topic, np.array([1.0, 10, 100])).tolist() == [101, 0, 1, 110]
    assert lists.sums_by_topic(topic, np.array([1.0, 5, 10, 100]), 4).tolist() == [11, 100, 101, 0]


@pytest.mark.parametrize("key", [[], [2], [1, 1, 3, 3, 3, 4], [1, 3, 1, 0], [0, 5, 5]])
def test_rows_are_sorted_by_their_key(key):
    rows = sort_rows(np.array(key, np.uint32), 6)
    assert rows.tolist() == sorted(range(len(key)), key=key.__getitem__)


def test_lists_are_joined_by_group():
    starts, items = np.array([0, 2, 2, 3, 6], np.uint32), np.arange(6, dtype=np.uint16)
    group, group_starts = np.array([1, 0, 0, 1], np.uint32), np.array([0, 1, 6], np.uint32)
    assert join_lists(starts, items, group, group_starts).tolist() == [2, 0, 1, 3, 4, 5]


@pytest.mark.parametrize("most", [1, 3, 100])
def test_each_list_keeps_its_least_items(most):
    draw, lists = np.random.default_rng(0), Lists.of(np.array([0, 1, 3, 40, 0, 4, 12]))
    keys = draw.choice([-np.inf, -0.5, -0.0, 0.0, 2], 60)
    ties = draw.choice(np.array([0, 7, 2**64 - 2, 2**64 - 1], np.uint64), 60)
    expected = [
        item
        for start, end in pairwise(lists.starts)
        for item in sorted(range(start, end), key=lambda item: (keys[item], ties[item]))[:most]
    ]
    assert least_of_lists(lists.starts, keys, ties, most).tolist() == expected


@pytest.mark.parametrize("height", [0, 1, 200])
@pytest.mark.parametrize("highest", [(0,), (9,), (3, 0, 5), (0, 0)])
def test_rows_are_grouped_by_their_keys(height, highest):
    draw = np.random.default_rng(0)
    keys = [draw.integers(most + 1, size=height, dtype=np.uint32) for most in highest]
    key_of = list(zip(*keys, strict=True)).__getitem__
    lists, rows = group_rows(*keys)
    assert [rows[start:end].tolist() for start, end in pairwise(lists.starts)] == [
        list(group) for _, group in groupby(sorted(range(height), key=key_of), key_of)
    ]


@pytest.mark.parametrize(
    ("low", "high"), [(date(1969, 12, 31), date(1970, 1, 1)), (0, 1), (-0.5, 1e50), ("a", "b")]
)
def test_any_column_makes_a_key(low, high):
    assert as_key(pl.Series([high, None, low, high])).tolist() == [2, 0, 1, 2]
    assert as_key(pl.Series([low]).clear(2)).tolist() == [0, 0]


def test_a_value_reaches_a_bar_that_it_equals():
    bars, values = np.array([0.25, 0.5, 0.5]), np.array([-np.inf, 0.2, 0.25, 0.4, 0.5, np.inf])
    assert cells._count_reached(bars, values).tolist() == [0, 0, 1, 1, 3, 3]
