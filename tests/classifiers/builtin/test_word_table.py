import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import odd_texts

from bipol_metric.classifiers.builtin.word_table import UNKNOWN, Vocabulary, WordTable, split_words
from bipol_metric.text.windows import windows

WORDS = ["", "idiot", "plan", "an", "män", "!", "planerarna", "idiotplanerarna", "oöverträffad"]
RANDOM = np.random.default_rng(0)
ARRAYS = {
    "words": np.frombuffer("\n".join(WORDS).encode(), np.uint8),
    "salience": RANDOM.integers(0, 3, len(WORDS)).astype(np.float16),
    "vectors": RANDOM.integers(-128, 128, (len(WORDS), 4), np.int8),
    "hidden": RANDOM.normal(size=(9, 6)),
    "hidden_bias": RANDOM.normal(size=6),
    "output": RANDOM.normal(size=(6, 3)),
    "output_bias": RANDOM.normal(size=3),
}


def plain_outputs(rows):
    vectors = ARRAYS["vectors"][rows]
    pooled = np.hstack([vectors.mean(axis=0), vectors.max(axis=0), np.log(len(rows))])
    hidden = np.maximum(pooled @ ARRAYS["hidden"] + ARRAYS["hidden_bias"], 0)
    return hidden @ ARRAYS["output"] + ARRAYS["output_bias"]


@given(odd_texts(*WORDS, "erna", "x" * 39), st.sampled_from([1, 4, 150, 256]), st.integers(1, 9))
def test_a_batch_is_read_as_each_window_would_be_alone(texts, window, repeats):
    table = WordTable(ARRAYS, window)
    reading = table.read(texts * repeats)
    outputs = table.outputs(reading.hidden)
    for index, text in enumerate(texts * repeats):
        rows = [table.vocabulary[word] for word in split_words(text)]
        each = [plain_outputs(piece) for piece in windows(rows or [UNKNOWN], window)]
        best = max(each, key=lambda output: output[0])
        assert reading.logits[index] == pytest.approx(best[0], abs=1e-4)
        assert any(np.allclose(outputs[index], output, atol=1e-4) for output in each)
        assert outputs[index, 0] == pytest.approx(best[0], abs=1e-4)
        assert (reading.words[index], reading.windows[index]) == (len(rows), len(each))


def test_an_unknown_word_stands_in_for_its_most_telling_part():
    vocabulary = Vocabulary([b"", b"idiot", b"plan", b"an"], [0, 3.0, -1.0, 9.0])
    words = (b"idiotplan", b"planidiot", b"planerna", b"kan", b"x" * 99)
    assert [vocabulary[word] for word in words] == [1, 1, 2, 0, 0]
