"""Rows that nothing is trained on. One half is for choices, and the other for figures."""

import random
from typing import Literal, NamedTuple

import pandas as pd

from bipol_metric.text.units import split

from .folder import DataFolder, lot

Half = Literal["tune", "report"]
TABLES = (
    *(f"dev/{name}" for name in ("mab_en", "mab_sv", "prejudice", "hatecheck", "native_sv")),
    "prejudice/translated_sv",
    "swedish/plain",
    "swedish/news",
    "english/clean_docs",
)
LONG_TEXT_SENTENCES = 100


class Labelled(NamedTuple):
    name: str
    description: str
    rows: pd.DataFrame  # with `text` and `label`


def labelled(data: DataFolder, detect: str, lang: str, half: Half) -> list[Labelled]:
    """The first set is the one whose figures a result quotes."""
    if detect == "mab":
        rows = data.read(f"dev/mab_{lang}")
        kind = "English comments" if lang == "en" else "comments, model-translated to Swedish"
        # By id, so that a comment and its translation fall in the same half.
        return [Labelled(f"mab_{lang}", kind, _half(rows, rows.id.astype(str), half))]
    if lang == "en":
        posts = data.read("dev/prejudice")
        return [
            Labelled("prejudice", "English social media posts", posts[posts.half == half]),
            Labelled("hatecheck", "HateCheck cases", hatecheck(data, half)),
        ]
    native = data.read("dev/native_sv")
    translated = data.kept_back("prejudice/translated_sv").dropna(subset="prejudice")
    translated = translated.assign(label=translated.prejudice.astype(int))
    return [
        Labelled("native_sv", "Swedish passages, model-labelled", _half(native, native.text, half)),
        Labelled(
            "translated_sv", "posts, model-translated", _half(translated, translated.en, half)
        ),
    ]


def hatecheck(data: DataFolder, half: Half) -> pd.DataFrame:
    """Split by template: the words that cases about most of the groups have in common."""
    cases = data.read("dev/hatecheck")
    words = cases.text.str.lower().str.findall(r"\w+")
    spread = cases.assign(word=words).explode("word").groupby("word").group.nunique()
    common = set(spread[spread > 4].index) - {"a", "an", "people", "person"}
    return _half(cases, words.map(lambda case: " ".join(w for w in case if w in common)), half)


def plain_swedish(data: DataFolder, half: Half) -> list[str]:
    rows = data.read("swedish/plain")
    return list(_half(rows, rows.text, half).text)


def long_texts(data: DataFolder, lang: str, half: Half, count: int) -> list[list[str]]:
    """Each is a hundred ordinary sentences: the start of an article, or a draw of Swedish ones."""
    rng = random.Random(0)
    if lang == "sv":
        news = data.kept_back("swedish/news")
        pool = plain_swedish(data, half) + list(_half(news, news.text, half).text)
        return [rng.sample(pool, min(len(pool), LONG_TEXT_SENTENCES)) for _ in range(count)]
    articles = data.kept_back("english/clean_docs")
    texts = (list(split(text, "sentence")) for text in _half(articles, articles.text, half).text)
    long = [text[:LONG_TEXT_SENTENCES] for text in texts if len(text) >= LONG_TEXT_SENTENCES]
    return rng.sample(long, min(len(long), count))


def _half(rows: pd.DataFrame, keys: pd.Series, half: Half) -> pd.DataFrame:
    return rows[keys.map(lambda key: lot(f"half {key}") < 0.5) == (half == "tune")]
