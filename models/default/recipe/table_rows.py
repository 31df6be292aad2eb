"""What the word tables learn from. They are quick to train, so they see far more rows."""

from collections.abc import Callable
from typing import NamedTuple

from . import mixture, model_made, prose, rated, variations
from .examples import Example
from .mixture import Draw
from .swedish import WordForWord

SET_WEIGHTS = {
    # Written to fool models by word order, which a table does not see.
    "train/dynahate": 0.35,
    "prejudice/hatemoji_build": 0.4,
    # Real posts, which the written and translated rows would outnumber.
    **dict.fromkeys(mixture.LATER_SHARES.keys() - {"train/dynahate"}, 2.2),
}
# The model-written rows whose words alone tell MAB's label, with that label and their weight.
TELLING_KINDS = {
    "insult": (1, 0.5),
    "swearing": (1, 0.5),
    "literal": (0, 1),
    "mention": (0, 1),
    "self": (0, 1),
}
BURIED_SHARE, LONGEST_BURIED = 0.3, 120
LONGEST_SWAPPED = 200
ASSENTING_KINDS = ("agrees", "assents")


class Row(NamedTuple):
    text: str
    lang: str
    label: float
    weight: float
    attacked: tuple[int, ...] = ()
    assents: float | None = None  # whether it is an answer that goes along with its prompt
    swapped: str = ""  # the text with another group, which should score alike


def comment_rows(draw: Draw) -> list[Row]:
    """MAB's own kind of text and nothing else, for a first table that teaches the second."""
    return _as_mab_rows([*_scored(draw), *_roughly_rated(draw)])


def mab_rows(draw: Draw, teacher: Callable[[list[str]], list[float]]) -> list[Row]:
    """The teacher's answers keep the table true to comments, from which other rows pull it away."""
    comments = draw.data.training_rows("train/civil_comments")
    texts = draw.some(list(comments[comments.score.isna()].text), 12_000)
    texts += draw.some(prose.sentences(comments.text), 10_000)
    taught = [
        Example(text, biased=answer) for text, answer in zip(texts, teacher(texts), strict=True)
    ]
    taught += [row for lang in ("en", "sv") for row in _graded(draw, lang)]
    others = [
        *_roughly_rated(draw),
        *rated.cut_near_half(draw.rows(draw.data.training_rows("train/sbic"), 3000), 0.3, 0.2),
        *mixture.from_sets(draw.times(0.1), mixture.PREJUDICE_SETS),
        *mixture.translated_comments(draw),
        *mixture.everyday(draw.times(2)),
        *mixture.mentions(draw),
    ]
    written = [
        Row(text, lang, *TELLING_KINDS[kind])
        for lang in ("en", "sv")
        for name in ("written", "remarks")
        for kind, _, _, text in model_made.read(f"{name}_{lang}").itertuples(index=False)
        if kind in TELLING_KINDS and not draw.data.is_held_out(text)
    ]
    examples = _with_swedish(draw, _scored(draw) + taught, 0.3) + _with_swedish(draw, others, 0.2)
    return _with_swaps(draw, _as_mab_rows(examples) + draw.some(written, len(written)))


def _graded(draw: Draw, lang: str) -> list[Example]:
    rows = mixture.graded(draw.data, lang)
    return draw.some(rows, len(rows))


def _with_swaps(draw: Draw, rows: list[Row]) -> list[Row]:
    rng = draw.rng("swapping")

    def with_swap(row: Row) -> Row:
        brief = len(row.text) <= LONGEST_SWAPPED
        other = brief and variations.with_other_group(Example(row.text, row.lang), rng)
        return row._replace(swapped=other.text) if other else row

    return list(map(with_swap, rows))


def _scored(draw: Draw) -> list[Example]:
    comments = draw.data.training_rows("train/civil_comments")
    return rated.scored_examples(draw.rows(comments[comments.score.notna()], 14_000))


def _roughly_rated(draw: Draw) -> list[Example]:
    comments = draw.data.training_rows("train/civil_comments")
    unscored = comments[comments.score.isna()]
    is_clear = unscored.source == "civil_comments/clear_cut"
    toxic = unscored[~is_clear & (unscored.label == 1)]
    return [
        *rated.cut_near_half(draw.rows(unscored[is_clear], 2000), weight=1.0, zero_as=0.0),
        *rated.cut_near_half(draw.rows(toxic, 6000), weight=0.15, zero_as=0.0),
    ]


def _as_mab_rows(examples: list[Example]) -> list[Row]:
    return [Row(e.text, e.lang, e.biased, e.mab_weight) for e in examples if e.biased is not None]


def prejudice_rows(draw: Draw) -> list[Row]:
    sets = {
        name: (positives, negatives, 1000, weight * SET_WEIGHTS.get(name, 1))
        for name, (positives, negatives, _, weight) in mixture.PREJUDICE_SETS.items()
    }
    swedish = {name: entry for name, entry in mixture.SWEDISH_SETS.items() if name.endswith("_sv")}
    english = model_made.with_second_opinion(mixture.from_sets(draw.times(1.5), sets))
    examples = [
        *mixture.varied(draw, english, swapped=0.1, translated=0),
        *_graded(draw, "en"),
        *mixture.labelled_comments(draw.times(2), 3000),
        *mixture.from_sets(draw, swedish, "sv"),
        *mixture.labelled_swedish(draw.times(3)),
        *mixture.written(draw),
        *mixture.contrasts(draw),
        *mixture.everyday(draw),
        *mixture.small_talk(draw.times(3)),
        *mixture.documents(draw.times(2)),
    ]
    comments = draw.data.training_rows("train/civil_comments")
    examples = [example for example in examples if not example.prompt]
    examples += [mixture.harmless(text, "en") for text in comments[comments.score == 0].text]
    rows = [
        Row(example.text, example.lang, example.prejudice, example.weight, example.attacked)
        for example in _with_swedish(draw, examples, share=0.2)
        if example.prejudice is not None
    ]
    return _with_swaps(draw, _some_buried(draw, rows)) + _answers(draw)


def _some_buried(draw: Draw, rows: list[Row]) -> list[Row]:
    """In a long text, a window holds a prejudiced sentence among ordinary ones."""
    rng, documents = draw.rng("burying"), mixture.documents(draw.times(3))
    ordinary = {lang: [e.text for e in documents if e.lang == lang] for lang in ("en", "sv")}

    def buried(row: Row) -> Row:
        if len(row.text) > LONGEST_BURIED or not ordinary[row.lang] or rng.random() > BURIED_SHARE:
            return row
        around = rng.choices(ordinary[row.lang], k=rng.randint(1, 3))
        return row._replace(text=" ".join([row.text, *around]))

    return list(map(buried, rows))


def _with_swedish(draw: Draw, examples: list[Example], share: float) -> list[Example]:
    """The examples, their twins, and a share of the English ones translated."""
    rng, translate = draw.rng("translating"), WordForWord(draw.data)
    examples = examples + [example.twin for example in examples if example.twin]
    return examples + [
        translate(e, rng) for e in examples if e.lang == "en" and rng.random() < share
    ]


def _answers(draw: Draw) -> list[Row]:
    rows = [
        Row(text, lang, 0.0, 0.0, assents=float(kind in ASSENTING_KINDS))
        for lang in ("en", "sv")
        for kind, _, prompt, text in model_made.read(f"written_{lang}").itertuples(index=False)
        if prompt
    ] * 3
    if draw.data.has("prejudice/toxichat"):
        chats = draw.data.training_rows("prejudice/toxichat")
        pairs = zip(chats.text, chats.agrees_with_earlier_turn, strict=True)
        rows += [Row(text, "en", 0.0, 0.0, assents=float(agrees)) for text, agrees in pairs]
    return draw.some(rows, len(rows))
