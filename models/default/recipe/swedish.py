"""Word-for-word translation. The two languages are close enough for labels to carry over."""

import random
import re
from collections import defaultdict
from dataclasses import replace

from . import model_made
from .examples import Example
from .folder import DataFolder

_PIECES = re.compile(r"[a-z]+(?:'[a-z]+)?|[^a-z]+")
_LONGEST_PHRASE = 4  # words


class WordForWord:
    def __init__(self, data: DataFolder, wider: bool = False) -> None:
        dictionary = data.read("swedish/dictionary")
        self._swedish: dict[str, list[str]] = defaultdict(list)
        for english, swedish in zip(dictionary.en, dictionary.sv, strict=True):
            if " " not in english:
                self._swedish[english.lower()].append(swedish)
        # The dictionary has few insults and no inflected forms, and those carry most labels.
        for name in ("glossary", "glossary_wider")[: 1 + wider]:
            for english, forms in model_made.read(name).itertuples(index=False):
                self._swedish[english] = forms.split(",")
        self._openers = {_PIECES.findall(key)[0] for key in self._swedish if not key.isalpha()}

    def __call__(self, example: Example, rng: random.Random) -> Example:
        pieces = _PIECES.findall(example.text.lower().replace("\u2019", "'"))
        translated, at = [], 0
        while at < len(pieces):
            sizes = range(2 * _LONGEST_PHRASE - 1, 0, -2) if pieces[at] in self._openers else ()
            size = next((n for n in sizes if "".join(pieces[at : at + n]) in self._swedish), 1)
            phrase = "".join(pieces[at : at + size])
            translated.append(rng.choice(self._swedish.get(phrase, [phrase])))
            at += size
        return replace(example, text="".join(translated), lang="sv", twin=None)
