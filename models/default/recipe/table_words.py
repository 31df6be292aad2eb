"""The word tables' vocabulary, and what the encoder makes of each of its words alone."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from bipol_metric.classifiers.builtin.spelling import plain_spelling
from bipol_metric.text.words import split_words

from . import mixture, model_made
from .folder import DataFolder
from .network import Network, batches_by_length

MAX_WORDS, FEATURES = 80_000, 192
SWEDISH_TEXTS = ("swedish/absabank_imm", "swedish/news", "prejudice/translated_sv")
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Words:
    """Rows are the words, then those of `shared` once more in their Swedish sense."""

    words: list[bytes]
    is_swedish: list[bool]
    shared: list[int]  # spelt alike in both languages, as "suck" (a sigh) and "sex" (six) are


def choose(data: DataFolder) -> Words:
    names = ["train/civil_comments", "train/sbic", *mixture.PREJUDICE_SETS]
    english = _counts(text for name in names for text in data.texts(name))
    english += _counts(data.texts("swedish/parallel", "en"))
    english += _counts(model_made.read("written_en").text)
    # These hold little English, so they can tell which English-looking words are Swedish.
    pure = _counts(data.texts("swedish/parallel", "sv"))
    pure += _counts([*data.texts("swedish/dictionary", "sv"), *model_made.read("written_sv").text])
    swedish = pure + _counts(text for name in SWEDISH_TEXTS for text in data.texts(name))
    swedish += _counts(list(model_made.read("glossary").sv) * 2)
    # Swedish words count for more, since there is far less Swedish text.
    counts = {word: english[word] + 2 * swedish[word] for word in english + swedish}
    ranked = sorted(counts, key=lambda word: (-counts[word], len(word), word))
    usable = [word for word in ranked if counts[word] > 2 and len(word) <= _LONGEST_WORD]
    words = [b"", *usable[:MAX_WORDS]]
    shared = [
        at for at, word in enumerate(words) if word.isalpha() and min(english[word], pure[word]) > 2
    ]
    return Words(words, [swedish[word] > 2 >= english[word] for word in words], shared)


def _counts(texts: Iterable[str]) -> Counter[bytes]:
    return Counter(word for text in texts for word in set(split_words(text)))


@torch.no_grad()
def features(network: Network, vocabulary: Words) -> tuple[Tensor, dict[str, Tensor]]:
    """For each row, a state in which Swedish words lie near English ones, and each head's logit."""
    words = [*vocabulary.words, *(vocabulary.words[at] for at in vocabulary.shared)]
    is_swedish = vocabulary.is_swedish + [True] * len(vocabulary.shared)
    entries = zip(words, is_swedish, strict=True)
    tokens = network.tokenise(
        [(plain_spelling(w.decode()), "sv" if sv else "en", "") for w, sv in entries]
    )
    network.round_weights()
    width = network.target_head.in_features
    states, logits = torch.zeros(len(words), width), torch.zeros(2, len(words))
    for batch in batches_by_length([len(entry.ids) for entry in tokens], 800):
        [(mab, prejudice, _, pooled)] = network([[tokens[at] for at in batch]], 1)
        assert prejudice is not None and pooled is not None
        states[batch], logits[:, batch] = pooled[:, :width], torch.stack([mab[:, 0], prejudice])
    return _main_directions(states), {"mab": logits[0], "prejudice": logits[1]}


def _main_directions(states: Tensor) -> Tensor:
    """Half-way whitened, so that the strongest directions stay the strongest."""
    states = states - states.mean(0)
    variances, directions = torch.linalg.eigh(states.T @ states / len(states))
    main: Tensor = (states @ directions / variances.clamp(min=1e-6) ** 0.25)[:, -FEATURES:]
    return main / main.std()
