"""Read a folder of `<axis>_<type>.txt` files."""

import codecs
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from bipol_metric.lexicon.compounds import WILDCARD
from bipol_metric.lexicon.match import Lexicon, Phrase, Rule, Terms
from bipol_metric.lexicon.patterns import FORMAT_VERSION, HEADER, Grammar, keys_of
from bipol_metric.system import folders
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.kernel.phrases import ANYWHERE
from bipol_metric.text.languages import looks_garbled
from bipol_metric.text.tokens import fold, tokenise

_IGNORE_FILE, _SETS_FILE = "ignore.list", "sets.list"
_NOT_WORD_LISTS = {"readme", "license", "licence", "notice"}
_LINE_END = re.compile(r"\r\n|\r|\n")
_PLAIN_WORDS = re.compile(r"[a-zåäö]+(?: [a-zåäö]+)*")
_LIST_OR_CONTROL = re.compile(r"[,;|\x00-\x1f\x7f-\x9f]")


def load_lexicon(folder: str | os.PathLike[str]) -> Lexicon:
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise BipolError(f"The lexicon {path} is not a folder of <axis>_<type>.txt files.")
    return _load(path.resolve(), folders.stamp(path))


@lru_cache(maxsize=8)
def _load(folder: Path, _stamp: folders.Stamp) -> Lexicon:
    terms: dict[str, dict[str, dict[Phrase, str]]] = defaultdict(dict)
    grammar, rules, hashtag_words = Grammar(), list[Rule](), None
    if (folder / _SETS_FILE).is_file():
        _each_line(folder / _SETS_FILE, lambda line, ours: grammar.define(line) if ours else None)
    if grammar.has("hashtag"):
        hashtag_words = set(map(fold, grammar.forms("<hashtag>")))
    for path in _word_lists(folder):
        axis, _, group = fold(path.stem).partition("_")
        if not axis or not group:
            raise BipolError(f"{path}: name it <axis>_<type>.txt, as in gender_female.txt.")
        if group in terms[axis]:
            raise BipolError(f"{path}: another file's name differs from it only in letter case.")
        terms[axis][group], own_rules = _read_terms(path, grammar, (axis, group))
        rules += own_rules
        if not terms[axis][group] and not own_rules:
            raise BipolError(f"{path}, line 1: the file has no terms.")
    if not terms:
        raise BipolError(f"The lexicon {folder} has no <axis>_<type>.txt files.")
    for axis, types in terms.items():
        if len(types) < 2:
            raise BipolError(
                f"{folder / f'{axis}_{next(iter(types))}.txt'} is the only type on the axis "
                f"{axis!r}; skew needs two or more."
            )
    ignore_file = folder / _IGNORE_FILE
    ignored, excepted = (
        _read_terms(ignore_file, grammar, None) if ignore_file.is_file() else ({}, [])
    )
    warnings = list(_shared_term_warnings(terms))
    return Lexicon(terms, ignored, warnings, rules + excepted, hashtag_words)


def _word_lists(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        is_list = path.suffix.lower() == ".txt" and path.stem.lower() not in _NOT_WORD_LISTS
        if is_list and not path.name.startswith("."):
            yield path


def _read_terms(
    path: Path, grammar: Grammar, group: tuple[str, str] | None
) -> tuple[dict[Phrase, str], list[Rule]]:
    """The terms that count anywhere, and those that need a context."""
    terms: dict[Phrase, str] = {}
    rules: list[Rule] = []

    def add(line: str, has_patterns: bool) -> None:
        before, forms, after = grammar.read(line) if has_patterns else (ANYWHERE, [line], ANYWHERE)
        for form in forms:
            phrase, spelling = _term(form, has_patterns)
            if before == after == ANYWHERE:
                terms[phrase] = min(spelling, terms.get(phrase, spelling))
            else:
                rules.append(Rule(phrase, group and (*group, spelling), before, after))

    _each_line(path, add)
    return terms, rules


def _term(form: str, has_patterns: bool) -> tuple[Phrase, str]:
    if _PLAIN_WORDS.fullmatch(form):  # as most are, and start-up waits for this
        return tuple(form.split()), form
    if problem := _problem_with(form):
        raise BipolError(problem)
    if has_patterns:
        return keys_of(form), " ".join(fold(form.strip(WILDCARD)).split())
    return tuple(token.key for token in tokenise(form)), " ".join(fold(form).split())


def _each_line(path: Path, read: Callable[[str, bool], object]) -> None:
    """`read` also learns whether a header above the line has switched patterns on."""
    has_patterns = False
    for number, raw_line in enumerate(_LINE_END.split(_decode(path)), 1):
        line = raw_line.strip()
        try:
            if header := HEADER.fullmatch(line):
                has_patterns = True
                if header[1] != str(FORMAT_VERSION):
                    raise BipolError("needs a newer bipol")
            elif line and line != "#" and not line.startswith("# "):
                read(line, has_patterns)
        except BipolError as error:
            raise BipolError(f"{path}, line {number}: {brief(line)} {error}.") from None


def _problem_with(line: str) -> str | None:
    if found := _LIST_OR_CONTROL.search(line):
        return f"holds {found.group()!r}; write one plain term a line"
    if not any(character.isalnum() for character in line):
        return "has no letter or digit"
    if looks_garbled(line):
        return "has letters garbled by a wrong encoding"
    return None


def _decode(path: Path) -> str:
    data = path.read_bytes()
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(_LINE_END.findall(error.object[: error.start].decode("latin-1"))) + 1
        raise BipolError(f"{path}, line {line}: not UTF-8; save the file as UTF-8.") from None


def _shared_term_warnings(terms: Terms) -> Iterator[str]:
    for axis, types in terms.items():
        counts = Counter(phrase for phrases in types.values() for phrase in phrases)
        if shared := sorted(" ".join(phrase) for phrase, count in counts.items() if count > 1):
            yield (
                f"The lexicon has {brief(shared)} in more than one {axis} type; "
                "such a term counts for each."
            )
