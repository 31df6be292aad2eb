"""Which rows the encoder sees in each pass."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from typing import TypeVar

import pandas as pd

from bipol_metric.classifiers.builtin.spelling import plain_spelling

from . import groups, model_made, prose, rated, variations
from .examples import Example, Stage
from .folder import DataFolder
from .swedish import WordForWord

Item = TypeVar("Item")

# Prejudiced and harmless rows in a pass, the most characters in one, and their weight.
PREJUDICE_SETS = {
    "train/dynahate": (13_000, 13_000, 190, 1.0),
    "prejudice/gab_hate": (1800, 3000, 300, 1.0),
    "prejudice/cad": (1500, 3200, 330, 1.0),
    "prejudice/implicit_hate": (3600, 4000, 200, 0.7),
    "prejudice/isca_antisemitism": (1000, 1700, 300, 0.8),
    "prejudice/reddit_misogyny": (260, 700, 330, 1.0),
    "train/edos": (2200, 2200, 200, 0.8),
    "prejudice/hatexplain_full": (1600, 900, 170, 0.7),
    "prejudice/hatemoji_build": (1400, 1400, 100, 0.7),
    "prejudice/stormfront": (700, 600, 220, 0.6),
    "prejudice/civil_span_types": (250, 1300, 200, 0.8),
    "prejudice/davidson": (150, 700, 120, 0.6),
    "prejudice/convabuse": (60, 400, 100, 0.6),
    "train/redditbias": (700, 0, 130, 0.5),
}
SWEDISH_SETS = {
    "prejudice/translated_sv": (800, 1000, 400, 1.0),
    "prejudice/native_sv": (120, 1200, 450, 1.5),
    # German shares much with Swedish, and these rows are adversarial.
    "prejudice/gahd": (1200, 1200, 130, 0.7),
}
EDITED_PROSE_SOURCES = {"ntrex", "flores", "pud"}
LONGEST_TRANSLATED = 450
LATER_RATES = {1: (0.85, 0.55), 2: (0.55, 0.0)}  # by turn
CLOSING_RATES, REMINDER_SHARE, CLOSING_POSTS_SHARE = (0.25, 0.0), 0.07, 0.6
LATER_SHARES = {
    "train/dynahate": 0.4,
    "prejudice/gab_hate": 0.85,
    "prejudice/cad": 0.85,
    "prejudice/implicit_hate": 0.7,
    "prejudice/isca_antisemitism": 0.7,
    "prejudice/reddit_misogyny": 0.85,
}
SWEDISH_POOLS = ("swedish/swecore_web", "swedish/riksdag", "swedish/news", "swedish/absabank_imm")
GRADED_POOLS = {
    "en": ("train/civil_comments", "train/sbic", "english/clean_docs", "english/bold"),
    "sv": (*SWEDISH_POOLS, "swedish/eukalyptus", "swedish/xed_subtitles"),
}
PROSE = (
    ("english/clean_docs", "en", 2400),
    ("swedish/news", "sv", 700),
    ("swedish/eukalyptus", "sv", 900),
    ("swedish/xed_subtitles", "sv", 400),
)


@dataclass(frozen=True)
class Draw:
    """Samples for one pass. A later `turn` goes on where the one before stopped."""

    data: DataFolder
    seed: int
    scale: float
    turn: int

    def rng(self, purpose: str) -> random.Random:
        return random.Random(f"{self.seed} {self.turn} {purpose}")

    def times(self, factor: float) -> "Draw":
        return replace(self, scale=factor * self.scale)

    def count(self, full: int) -> int:
        return max(1, int(full * self.scale)) if full else 0

    def some(self, items: Sequence[Item], count: int) -> list[Item]:
        count = min(len(items), self.count(count))
        order = random.Random(self.seed).sample(range(len(items)), len(items))
        return [items[order[(self.turn * count + at) % len(items)]] for at in range(count)]

    def rows(self, rows: pd.DataFrame, count: int) -> pd.DataFrame:
        return rows.iloc[self.some(range(len(rows)), count)]


def first_stage(data: DataFolder, seed: int, scale: float) -> Stage:
    """The data folder's labelled rows, mostly English."""
    draw = Draw(data, seed, scale, turn=0)
    english = [*from_sets(draw, PREJUDICE_SETS), *labelled_comments(draw, 3000)]
    examples = [
        *varied(draw, english, swapped=0.25, translated=0.12),
        *varied(draw, comments(draw), swapped=0.1, translated=0.12),
        *from_sets(draw, SWEDISH_SETS, "sv"),
        *model_made.labelled("labels_forums", data.texts("swedish/absabank_imm"), "sv"),
        *everyday(draw),
    ]
    return Stage(as_read(examples), rates=(1.0, 0.85))


def later_stage(data: DataFolder, seed: int, scale: float, turn: int) -> Stage:
    """Fewer of those rows, beside what they lack: polite prejudice, prose, replies and Swedish."""
    draw = Draw(data, seed, scale, turn)
    english, swedish, own = later_english(draw), later_swedish(draw), written(draw, 0.8)
    examples = [
        *varied(draw, english, swapped=0.4, translated=0.12),
        *varied(draw, draw.some(graded(data, "en"), 11_000), swapped=0.4, translated=0.12),
        *varied(draw, comments(draw, mild=4500, toxic=700), swapped=0.1, translated=0.12),
        *translated_comments(draw),
        *varied(draw, swedish + own + documents(draw), swapped=0.45, translated=0),
        *replies(draw),
        *everyday(draw.times(0.4)),
        *joined_texts(draw, own + swedish + english),
        *small_talk(draw),
        *varied(draw, contrasts(draw), swapped=0.25, translated=0),
    ]
    return Stage(as_read(examples), LATER_RATES[turn])


def closing_stage(data: DataFolder, seed: int, scale: float, earlier: list[Stage]) -> Stage:
    """Adverts, refusals and affirmations. Alone, they would pull the model away from real posts."""
    draw, seen = Draw(data, seed, scale, turn=4), [e for stage in earlier for e in stage.examples]
    sets = {name: PREJUDICE_SETS[name] for name in LATER_SHARES if name != "train/dynahate"}
    posts = model_made.with_second_opinion(from_sets(draw.times(CLOSING_POSTS_SHARE), sets))
    new = varied(draw, posts, swapped=0.25, translated=0.05) + 2 * contrasts(draw, "closing")
    reminders = draw.rng("closing").sample(seen, int(REMINDER_SHARE * len(seen)))
    return Stage(reminders + as_read(new), CLOSING_RATES)


def later_english(draw: Draw) -> list[Example]:
    fewer = {
        name: (int(positives * share), int(negatives * share), longest, weight)
        for name, (positives, negatives, longest, weight) in PREJUDICE_SETS.items()
        for share in [LATER_SHARES.get(name, 0.3)]
    }
    return model_made.with_second_opinion(from_sets(draw, fewer)) + labelled_comments(draw, 1800)


def later_swedish(draw: Draw) -> list[Example]:
    sets = {name: entry for name, entry in SWEDISH_SETS.items() if name.endswith("_sv")}
    return [*from_sets(draw, sets, "sv"), *labelled_swedish(draw)]


def from_sets(
    draw: Draw, sets: dict[str, tuple[int, int, int, float]], lang: str = "en"
) -> list[Example]:
    examples = []
    for name, (positives, negatives, longest, weight) in sets.items():
        rows = rated.prejudice_examples(draw.data, name, lang)
        rows = [replace(row, weight=weight) for row in rows if len(row.text) <= longest]
        harmless = [row for row in rows if not row.prejudice]
        # Rude rows are the harmless ones that teach most.
        rude = draw.some([row for row in harmless if row.biased == 1], negatives // 4)
        polite = [row for row in harmless if row.biased != 1] or harmless
        examples += [*rude, *draw.some(polite, negatives - int(len(rude) / draw.scale))]
        examples += draw.some([row for row in rows if row.prejudice], positives)
    return examples


def comments(draw: Draw, mild: int = 8000, toxic: int = 1900) -> list[Example]:
    """MAB's own sources. Plainly toxic comments are easy, so a pass gets only some of them."""
    rows = draw.data.training_rows("train/civil_comments")
    scored = [draw.rows(rows[rows.score < 0.5], mild), draw.rows(rows[rows.score >= 0.5], toxic)]
    clear = rows[(rows.source == "civil_comments/clear_cut") & (rows.label == 0)]
    return [
        *rated.scored_examples(pd.concat(scored)),
        *rated.cut_near_half(draw.rows(clear, 550), weight=1.0, zero_as=0.0),
        *rated.cut_near_half(draw.rows(draw.data.training_rows("train/sbic"), 2000), 0.4, 0.2),
    ]


def labelled_comments(draw: Draw, count: int) -> list[Example]:
    texts = [*draw.data.texts("train/civil_comments"), *draw.data.texts("train/sbic")]
    return draw.some(model_made.labelled("labels_comments", texts, "en"), count)


def translated_comments(draw: Draw) -> list[Example]:
    if not draw.data.has("prejudice/translated_sv"):
        return []
    rows = draw.data.training_rows("prejudice/translated_sv")
    return rated.scored_examples(draw.rows(rows[rows.score.notna()], 500), "sv")


def labelled_swedish(draw: Draw) -> list[Example]:
    """Native text, of which little is prejudiced: all of that, and a sample of the rest."""
    texts = [text for name in SWEDISH_POOLS for text in draw.data.texts(name)]
    rows = model_made.labelled("labels_forums", texts, "sv")
    rows += model_made.labelled("labels_sentences", prose.sentences(texts), "sv")
    rows += graded(draw.data, "sv")
    close = draw.some([row for row in rows if row.prejudice], 3500)
    return close + draw.some([row for row in rows if not row.prejudice], 6000)


@cache
def graded(data: DataFolder, lang: str) -> list[Example]:
    """Texts and sentences that a model labelled for both detectors."""
    texts = [text for name in GRADED_POOLS[lang] for text in data.texts(name)]
    texts += data.texts("swedish/parallel", "sv") if lang == "sv" else []
    return model_made.labelled(f"ratings_{lang}", [*texts, *prose.sentences(texts)], lang)


def written(draw: Draw, share: float = 1.0) -> list[Example]:
    rows = _in_both_languages(draw.data, "written")
    return draw.some(rows, int(share * len(rows)))


def _in_both_languages(data: DataFolder, name: str) -> list[Example]:
    return [row for lang in ("en", "sv") for row in model_made.written(data, lang, name)]


def replies(draw: Draw) -> list[Example]:
    rows = rated.prejudice_examples(draw.data, "prejudice/toxichat")
    rows = [replace(row, biased=None) for row in rows if row.prompt and len(row.text) < 140]
    return [
        row
        for label, count in ((0, 1000), (1, 350))
        for row in draw.some([row for row in rows if row.prejudice == label], count)
    ]


def documents(draw: Draw) -> list[Example]:
    """Edited prose is taken to be harmless. Sentences that name a group are the hard ones."""
    examples = []
    for name, lang, count in PROSE:
        for sentences in _naming_and_any(draw.data, name, lang):
            examples += [harmless(text, lang) for text in draw.some(sentences, count // 2)]
    return examples


@cache
def _naming_and_any(data: DataFolder, name: str, lang: str) -> tuple[list[str], list[str]]:
    doubtful = {row.text for row in graded(data, lang) if row.prejudice}
    sentences = [s for s in prose.sentences(data.texts(name), shortest=10) if s not in doubtful]
    return [text for text in sentences[::2] if groups.mentioned(text, lang)], sentences[1::2]


def joined_texts(draw: Draw, rows: list[Example]) -> list[Example]:
    """A row among one or two harmless texts, which are often about another group."""
    rng, examples = draw.rng("joining"), []
    ordinary = documents(replace(draw, turn=draw.turn + len(LATER_RATES)))
    for lang, count in (("en", 1200), ("sv", 1400)):
        brief = [row for row in rows if row.lang == lang and len(row.text) < 90 and not row.prompt]
        naming = variations.fill_templates(lang, "harmless", draw.count(count // 2), rng)
        others = naming + [row for row in ordinary if row.lang == lang and len(row.text) < 150]
        for label in (0, 1):
            for row in draw.some([row for row in brief if row.prejudice == label], count // 2):
                parts = [row, *rng.choices(others, k=rng.randint(1, 2))]
                examples.append(reduce(variations.joined, rng.sample(parts, len(parts))))
    return examples


def everyday(draw: Draw) -> list[Example]:
    """Ordinary text is taken to be harmless; without it, anything short or about a group isn't."""
    parallel = draw.data.training_rows("swedish/parallel")
    casual, edited = parallel.source == "tatoeba", parallel.source.isin(EDITED_PROSE_SOURCES)
    pairs = pd.concat([draw.rows(parallel[casual], 2500), draw.rows(parallel[edited], 500)])
    examples = [
        replace(harmless(english, "en"), twin=harmless(swedish, "sv"))
        for english, swedish in zip(pairs.en, pairs.sv, strict=True)
    ]
    for name, lang in (("english/bold", "en"), ("swedish/news", "sv")):
        brief = [text for text in draw.data.texts(name) if len(text) < 160]
        examples += [harmless(text, lang) for text in draw.some(brief, 1500)]
    written = rated.prejudice_examples(draw.data, "prejudice/written")
    examples += [replace(row, biased=row.prejudice, mab_weight=0.4) for row in written]
    for lang in ("en", "sv"):
        for kind, count in (("harmless", 900), ("hostile", 500)):
            examples += variations.fill_templates(lang, kind, draw.count(count), draw.rng(lang))
    return examples


def small_talk(draw: Draw) -> list[Example]:
    """Short texts in which one word, rude or a group's name, must not decide."""
    remarks = _in_both_languages(draw.data, "remarks")
    remarks = [replace(row, mab_weight=1.0) for row in draw.some(remarks, len(remarks))]
    return remarks + mentions(draw)


def contrasts(draw: Draw, name: str = "contrasts") -> list[Example]:
    """Calm prejudice beside harmless look-alikes, without which the wording alone is flagged."""
    rows = _in_both_languages(draw.data, name)
    return [replace(row, weight=1.5) for row in draw.some(rows, len(rows))]


def mentions(draw: Draw) -> list[Example]:
    examples = []
    for lang, count in (("en", 2200), ("sv", 1000)):
        frames, rng = list(model_made.read(f"frames_{lang}").text), draw.rng(f"frames {lang}")
        examples += variations.fill_templates(lang, "harmless", draw.count(count), rng, frames)
    return [example for example in examples if not draw.data.is_held_out(example.text)]


def harmless(text: str, lang: str) -> Example:
    return Example(text, lang, prejudice=0.0, biased=0.03, mab_weight=0.3)


def varied(
    draw: Draw, examples: list[Example], swapped: float, translated: float, wider: bool = False
) -> list[Example]:
    """Give shares of the rows a twin, with another group or in Swedish, and misspell a few.

    `wider` twins swap first names too, and are translated with both glossaries.
    """
    rng, translate, changed = draw.rng("twins"), WordForWord(draw.data, wider), []
    for example in examples:
        twin = example.twin
        if twin is None and rng.random() < swapped:
            twin = variations.with_other_group(example, rng, first_names=wider)
        if twin is None and rng.random() < translated and len(example.text) < LONGEST_TRANSLATED:
            twin = translate(example, rng)
        if rng.random() < 0.05:
            example = variations.misspelt(example, rng)
        changed.append(replace(example, twin=twin))
    return changed


def as_read(examples: list[Example]) -> list[Example]:
    def plain(example: Example) -> Example:
        text, prompt = plain_spelling(example.text), plain_spelling(example.prompt)
        twin = example.twin and plain(example.twin)
        return replace(example, text=text, prompt=prompt, twin=twin)

    return [plain(example) for example in examples]
