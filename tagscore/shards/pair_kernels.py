"""The loops that turn rows into each article's sorted topics, and match those. Numba compiles them.

A row's key has its article in the upper 32 bits and its topic in the lower. Lists lie end to end,
as in kernels.py.
"""

import numpy as np

from tagscore.shards.compiling import Array, U, helper, kernel

_FIXED_STEPS = 5  # few keys have to move further, since few articles have more topics
_FARTHEST_MOVE = 48  # beyond this, insertion is slower than NumPy's sort
_SCANNED_ITEMS = 48  # a search compares this many one by one sooner than it halves them


@kernel
def make_keys(article: Array, topic: Array) -> Array:
    keys = np.empty(len(article), np.uint64)
    for row in range(len(keys)):
        keys[row] = U(article[row]) << U(32) | U(topic[row])
    return keys


@kernel
def sort_nearly_sorted(keys: Array) -> bool:
    """Sort in place by insertion. Returns False, unfinished, once a key has far to move."""
    for row in range(len(keys)):
        key, place = keys[row], U(row)
        if row >= _FIXED_STEPS:
            # Taking all of these by min and max is cheaper than one mispredicted branch.
            for _ in range(_FIXED_STEPS):
                before = keys[place - U(1)]
                keys[place], key = max(before, key), min(before, key)
                place -= U(1)
        while place > U(0) and keys[place - U(1)] > key:
            keys[place] = keys[place - U(1)]
            place -= U(1)
        keys[place] = key
        if U(row) - place > U(_FARTHEST_MOVE):
            return False
    return True


@kernel
def keep_pairs(
    keys: Array, known_topics: int, is_counted: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """From sorted keys, the distinct known topics of each counted article.

    The number `known_topics` marks an unknown topic, and the next one a row without a topic.

    Returns the lists' starts and their topics, and for every article how many rows it has, how many
    of them are repeats, and how many have an unknown topic.
    """
    articles = len(is_counted)
    starts, topics = np.zeros(articles + 1, np.uint32), np.empty(len(keys), np.uint32)
    rows, repeated = np.zeros(articles, np.uint32), np.zeros(articles, np.uint32)
    unknown = np.zeros(articles, np.uint32)
    end = U(0)
    for row, key in enumerate(keys):
        article, topic = key >> U(32), key & U(2**32 - 1)
        rows[article] += 1
        if topic >= U(known_topics):
            unknown[article] += topic == U(known_topics)
        elif row and key == keys[row - 1]:
            repeated[article] += 1
        elif is_counted[article]:
            topics[end] = topic
            end += U(1)
            starts[article + U(1)] = end
    for article in range(articles):  # an empty list ends where it starts
        starts[article + 1] = max(starts[article], starts[article + 1])
    return starts, topics[:end], rows, repeated, unknown


@helper
def _search(topics: Array, start: U, end: U, topic: np.uint32) -> U:
    """The place in a sorted list of its first item that is not below that topic, or its end."""
    while end - start > U(_SCANNED_ITEMS):
        middle = (start + end) >> U(1)
        start, end = (middle, end) if topics[middle] < topic else (start, middle)
    below = U(0)
    for item in range(start, end):  # a processor compares many of these at once
        below += U(topics[U(item)] < topic)
    return start + below


@kernel
def best_scores(
    starts: Array, topics: Array, article: Array, topic: Array, score: Array, bits: Array
) -> tuple[Array, Array]:
    """For each item of the lists, the highest score among its rows, and that float's width.

    Of equal scores, the narrowest counts.
    """
    wider_than_any = 255
    best, best_bits = np.full(len(topics), -np.inf), np.full(len(topics), wider_than_any, np.uint8)
    for row in range(len(article)):
        start, end = U(starts[article[row]]), U(starts[U(article[row]) + U(1)])
        item = _search(topics, start, end, topic[row])
        if item == end or topics[item] != topic[row]:
            continue
        is_narrower = score[row] == best[item] and bits[row] < best_bits[item]
        if score[row] > best[item] or is_narrower:
            best[item], best_bits[item] = score[row], bits[row]
    return best, best_bits


@kernel
def merge_lists(
    true_starts: Array, true_topic: Array, model_starts: Array, model_topic: Array
) -> tuple[Array, Array, Array, Array, Array]:
    """The union of each article's two sorted lists.

    Returns its starts, and for each item its article, its topic and whether each list has it.
    """
    most = len(true_topic) + len(model_topic)
    starts = np.zeros(len(true_starts), np.uint32)
    article, topic = np.empty(most, np.uint32), np.empty(most, np.uint32)
    is_true, is_mentioned = np.empty(most, np.bool_), np.empty(most, np.bool_)
    cell = true = model = U(0)
    past_the_end = np.uint32(2**32 - 1)
    for number in range(len(starts) - 1):
        true_end, model_end = U(true_starts[number + 1]), U(model_starts[number + 1])
        while true < true_end or model < model_end:
            next_true = true_topic[true] if true < true_end else past_the_end
            next_mentioned = model_topic[model] if model < model_end else past_the_end
            article[cell], topic[cell] = number, min(next_true, next_mentioned)
            is_true[cell] = next_true <= next_mentioned
            is_mentioned[cell] = next_mentioned <= next_true
            true += U(is_true[cell])
            model += U(is_mentioned[cell])
            cell += U(1)
        starts[number + 1] = cell
    return starts, article[:cell], topic[:cell], is_true[:cell], is_mentioned[:cell]
