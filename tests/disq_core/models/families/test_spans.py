import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from disq_core.models.families.extractive import best_span, find_candidates

# Each token with whether it may start a span, may end one, and is part of a word.
TOKENS = (
    ("Un", True, False, True),
    ("like", False, True, True),
    (",", True, True, False),
    (" 3", True, False, True),
    (".", False, False, False),
    ("5", False, True, True),
    (" ", False, False, False),
    (" Bo", True, True, True),
    ("'s", True, True, True),
    (" cafe", True, True, True),
    ("!", True, True, False),
)
TEXT = "".join(token for token, *_ in TOKENS)
ENDS = np.cumsum([len(token) for token, *_ in TOKENS]).tolist()
OFFSETS = list(zip([0, *ENDS], ENDS, strict=False))
logits = st.lists(st.integers(-9, 9), min_size=len(TOKENS), max_size=len(TOKENS))


@given(logits, logits)
def test_the_best_span_is_the_best_of_all_that_hold_a_word_and_cut_none(starts, ends):
    allowed = {
        (starts[i] + ends[j], TEXT[OFFSETS[i][0] : OFFSETS[j][1]].lstrip())
        for i in range(len(TOKENS))
        for j in range(i, len(TOKENS))
        if TOKENS[i][1] and TOKENS[j][2] and any(token[3] for token in TOKENS[i : j + 1])
    }
    candidates = find_candidates(TEXT, OFFSETS, (0, len(TEXT)))
    score, start, end = best_span(np.float32(starts), np.float32(ends), candidates)
    assert score == max(allowed)[0]
    assert (score, TEXT[start:end]) in allowed


def test_an_accent_that_the_tokenizer_dropped_stays_in_the_answer():
    candidates = find_candidates("cafe\u0301 x", [(0, 4), (6, 7)], (0, 7))
    assert best_span(np.float32([1, 0]), np.float32([1, 0]), candidates) == (2, 0, 5)
