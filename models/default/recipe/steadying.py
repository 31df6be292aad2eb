"""The last pass: most rows that name a group have a twin, and a gap between them costs more."""

from dataclasses import replace
from functools import cache

from . import mixture, model_made, prose, variations
from .examples import Example, Stage
from .folder import DataFolder
from .mixture import Draw

TURNS, RATES, SWAP_WEIGHT = (3, 5), (0.5, 0.0), 3.0
UNLABELLED = {
    "en": ("train/civil_comments", "train/sbic"),
    "sv": ("swedish/swecore_web", "swedish/absabank_imm", "prejudice/translated_sv"),
}


def stage(data: DataFolder, seed: int, scale: float) -> Stage:
    examples = [row for turn in TURNS for row in _turn(Draw(data, seed, scale, turn))]
    return Stage(mixture.as_read(examples), RATES, SWAP_WEIGHT)


def _turn(draw: Draw) -> list[Example]:
    english = mixture.later_english(draw) + draw.some(mixture.graded(draw.data, "en"), 4000)
    posts = model_made.written(draw.data, "sv", "posts")
    swedish = mixture.later_swedish(draw.times(0.6)) + draw.some(posts, len(posts))
    own = mixture.written(draw, 0.35) + mixture.contrasts(draw.times(0.6))
    own += mixture.contrasts(draw, "closing")
    comments = mixture.comments(draw, mild=4000, toxic=500)
    others = swedish + own + mixture.documents(draw.times(0.6))
    return [
        *mixture.varied(draw, english, swapped=0.85, translated=0.25, wider=True),
        *mixture.varied(draw, comments, swapped=0.4, translated=0.2, wider=True),
        *mixture.varied(draw, others, swapped=1, translated=0, wider=True),
        *mixture.translated_comments(draw),
        *mixture.replies(draw),
        *mixture.everyday(draw.times(0.25)),
        *mixture.joined_texts(draw.times(0.6), own + swedish + english),
        *mixture.small_talk(draw.times(0.5)),
        *_two_groups(draw),
        *_unlabelled_twins(draw),
    ]


def _two_groups(draw: Draw) -> list[Example]:
    examples = []
    for lang in ("en", "sv"):
        templates, rng = list(model_made.read(f"two_groups_{lang}").text), draw.rng(f"two {lang}")
        examples += variations.with_two_groups(lang, rng.choices(templates, k=draw.count(800)), rng)
    return [example for example in examples if not draw.data.is_held_out(example.text)]


def _unlabelled_twins(draw: Draw) -> list[Example]:
    """Real sentences need no label to teach that another group in them changes nothing."""
    rng, examples = draw.rng("unlabelled"), []
    for lang in UNLABELLED:
        for text in draw.some(_naming(draw.data, lang), 2500):
            row = Example(text, lang, prejudice=0, weight=0)
            examples.append(replace(row, twin=variations.with_other_group(row, rng)))
    return examples


@cache
def _naming(data: DataFolder, lang: str) -> list[str]:
    sentences = prose.sentences([text for name in UNLABELLED[lang] for text in data.texts(name)])
    return [text for text in sentences if variations.names_a_group(text, lang)]
