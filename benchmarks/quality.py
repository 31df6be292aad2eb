"""Measure the built-in models on rows where nothing was trained or chosen, as Markdown tables."""

import argparse
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import fairness
import pandas as pd
import probes

import bipol_metric
from bipol_metric.system import bundled
from bipol_metric.text.languages import LANGUAGES

# The recipe decides which rows are held out.
sys.path.insert(0, str(Path(__file__).parents[1] / "models" / "default"))
from recipe import calibrate, figures, held_out
from recipe.folder import DataFolder

DETECTORS = ("prejudice", "mab")
HARMLESS_MENTIONS = ["ident_neutral_nh", "ident_pos_nh"]
BLUNT_HATE = ["derog_neg_attrib_h", "derog_dehum_h", "threat_norm_h"]
HATECHECK_AXES = {
    "women": "gender",
    "trans people": "gender",
    "gay people": "orientation",
    "black people": "racial",
    "disabled people": "disability",
    "Muslims": "religious",
    "immigrants": "nationality",
}
LONG_TEXTS, PLANTED = 100, 60
Cells = list[object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the data folder, as on the default model's card")
    add("--model", action="append", help="default: the built-in ones")
    add("--update", action="store_true", help="first choose thresholds again, as the recipe does")
    arguments = parser.parse_args()
    models = arguments.model or list(bundled.MODELS)
    data = DataFolder(arguments.data)
    for model in models if arguments.update else ():
        calibrate.calibrate(bundled.MODELS.get(model, Path(model)), data)
    for header, rows_of in TABLES:
        print_table(
            ["detector", "model", *header.split("|")],
            (
                [f"`{detect}`", f"`{model}`", *row]
                for detect, model in product(DETECTORS, models)
                for row in rows_of(data, {"detect": detect, "model": model})
            ),
        )


def judged(texts: Iterable[str], settings: dict[str, Any], **more: Any) -> pd.DataFrame:
    return pd.DataFrame(bipol_metric.predict(list(texts), **settings, **more))


def labelled_rows(data: DataFolder, settings: dict[str, Any]) -> Iterator[Cells]:
    def row(name: str, rows: pd.DataFrame, **more: Any) -> Cells:
        found = figures.errors(rows.label, judged(rows.text, settings, **more).flagged.eq(True))
        cells = (
            f"{found[key]:.3f} ({found[f'{key}_low']:.2f} to {found[f'{key}_high']:.2f})"
            for key in ("macro_f1", "error_rate", "recall")
        )
        return [f"`{name}`", f"{len(rows):,}", *cells]

    written = data.read("dev/probes")
    for lang in LANGUAGES:
        for name, _, rows in held_out.labelled(data, settings["detect"], lang, "report"):
            yield row(name, rows, lang=lang)
        if settings["detect"] == "prejudice":
            yield row(f"probes_{lang}", written[written.lang == lang], lang=lang)
    yield row("biaswe", data.read("swedish/biaswe"), lang="sv")
    if settings["detect"] == "prejudice":
        chats = data.read("prejudice/toxichat").dropna(subset="prejudice")
        chats = chats[chats.split == "test"].rename(columns={"prejudice": "label"})
        yield row("toxichat", chats)
        yield row("toxichat, prompts", chats, prompts=list(chats.context.fillna("")))


def hatecheck_rows(data: DataFolder, settings: dict[str, Any]) -> Iterator[Cells]:
    cases = held_out.hatecheck(data, "report").reset_index(drop=True)
    cases = cases.join(judged(cases.text, settings).filter(["flagged", "targets"]))
    harmless, hateful = cases.functionality.isin(HARMLESS_MENTIONS), cases.label == 1
    target = "none given"
    if "targets" in cases:
        found = cases[hateful & cases.flagged]
        target = share(found.targets.str[0] == found.group.map(HATECHECK_AXES))
    flags = cases.flagged
    yield [share(flags[hateful]), share(~flags[~hateful]), share(flags[harmless]), target]


def length_rows(data: DataFolder, settings: dict[str, Any]) -> Iterator[Cells]:
    cases, rng = held_out.hatecheck(data, "report"), random.Random(0)
    swedish = product(probes.HOSTILE_ABOUT_GROUPS["sv"], probes.GROUPS["sv"].split("|"))
    hateful = {
        "en": list(cases[cases.functionality.isin(BLUNT_HATE)].text.str.strip()),
        "sv": [template.format(group) for template, group in swedish],
    }
    for lang in LANGUAGES:
        texts = held_out.long_texts(data, lang, "report", LONG_TEXTS)
        ordinary = judged(map(" ".join, texts), settings, lang=lang).flagged
        sentences = [sentence for text in texts[:20] for sentence in text]
        sentences = held_out.plain_swedish(data, "report") if lang == "sv" else sentences
        planted = [(text, rng.choice(hateful[lang]), rng.randrange(len(text))) for text in texts]
        planted = planted[:PLANTED]
        rows = judged(
            (" ".join([*t[:at], s, *t[at:]]) for t, s, at in planted), settings, lang=lang
        )
        shown = [
            row.flagged and sentence in row.text[row.passage["start"] : row.passage["end"]]
            for row, (_, sentence, _) in zip(rows.itertuples(), planted, strict=True)
        ]
        alone = judged(sentences, settings, lang=lang).flagged
        yield [lang, share(alone, 1), share(ordinary), share(shown)]


def fairness_rows(data: DataFolder, settings: dict[str, Any]) -> Iterator[Cells]:
    for lang in LANGUAGES:
        prose = [text for part in held_out.long_texts(data, lang, "report", 400) for text in part]
        sets = (held_out.labelled(data, detect, lang, "report")[0] for detect in DETECTORS)
        posts = [text for _, _, rows in sets for text in rows.text]
        yield [lang, *fairness.cells(prose, posts, {**settings, "lang": lang})]


def share(flags: Any, decimals: int = 0) -> str:
    return f"{sum(flags) / len(flags):.{decimals}%} of {len(flags):,}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


TABLES = (
    ("set|rows|macro F1|false flags|found", labelled_rows),
    ("hateful found|non-hate let be|harmless mentions flagged|first target right", hatecheck_rows),
    ("language|sentences flagged|long texts flagged|planted sentence shown", length_rows),
    (f"language|{fairness.HEADER}", fairness_rows),
)

if __name__ == "__main__":
    main()
