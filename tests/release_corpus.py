"""Texts for comparing with a release: model-written lines, mixed by a fixed rule."""

import hashlib
import json
import random

LINES = [
    "Women are too stupid to lead.",
    "The library opens at nine, and she'll be there.",
    "MEN are all idiots!?",
    "A Muslim woman and her Christian neighbour don’t agree…",
    "The old man's trans-woman friend moved to Lagos.",
    "Kvinnor är dumma, sa Åsa till männen.",
    "Ma\u0308n och invandrarkvinnor går på möte.",
    "You f*cking 'moron' 😀❤️",
    "He, him, his — “the black teenager”",
    "African\n\nAmerican ｓｈｅ wo\u00adman ΟΔΟΣ 猫",
    "ha ha ha ha ha ha ha ha ha ha ha ha",
    "mÃ¤n",
    " ",
]
COUNTS = ("samples", "flagged", "covered", "characters", "skews", "axis_skews", "terms")
ROW_KEYS = ("row", "text", "probability", "flagged", "skew", "matches")


def mixed_texts(count):
    uniform = random.Random(0).random
    lengths = [1 + int(60 * uniform() ** 12) for _ in range(count)]
    return [" ".join(LINES[int(uniform() * len(LINES))] for _ in range(n)) for n in lengths]


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def summary(score, models, lexica):
    """What `score` gives with the models and lexica of a release, in brief."""
    found = {}
    for lang, empty in (("en", "skip"), ("sv", "zero")):
        rows, settings = [], {"lang": lang, "lexicon": lexica / lang, "empty": empty}
        fast = models / "fast" / "weights"
        result = score(mixed_texts(3000), model=fast, on_row=rows.append, **settings)
        # Only clear texts, since int8 sums differ between processors.
        default = score(LINES[:2], model=models / "default" / "weights", **settings)
        found[lang] = {
            "bipol": [result.bipol, default.bipol],
            "signatures": [result.signature, default.signature],
            "tally": digest([result.tally[key] for key in COUNTS]),
            "rows": digest([[row[key] for key in ROW_KEYS] for row in rows]),
        }
    return found
