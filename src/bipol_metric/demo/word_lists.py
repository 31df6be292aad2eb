"""A visitor's own lexicon, which lies on the server for the length of a request."""

import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bipol_metric.lexicon.patterns import HEADER
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError, brief

_FILES, _CHARACTERS = 100, 200_000
_NAME = re.compile(r"[^\W_][\w -]{0,28}_[\w -]{1,28}\.(?i:txt)|ignore\.list")


@contextmanager
def with_word_lists(settings: Settings, files: Mapping[str, str]) -> Iterator[Settings]:
    """`files` maps names to contents. Without any, the settings stay as they are."""
    if not files:
        yield settings
        return
    if len(files) > _FILES or sum(map(len, files.values())) > _CHARACTERS:
        raise BipolError(
            f"The demo takes up to {_FILES} word lists, of {_CHARACTERS:,} characters in all."
        )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        for name, content in files.items():
            (folder / _checked_name(name, content)).write_bytes(content.encode())
        try:
            yield replace(settings, lexicon=folder)
        except BipolError as error:
            message = str(error).replace(f"{folder}{os.sep}", "").replace(f" {folder}", "")
            raise BipolError(message) from None


def _checked_name(name: str, content: str) -> str:
    name = unicodedata.normalize("NFC", name)
    if not _NAME.fullmatch(name):
        raise BipolError(f"{brief(name)}: name it <axis>_<type>.txt, as in gender_female.txt.")
    if HEADER.search(content):  # one short pattern can stand for thousands of phrases
        raise BipolError(f"{name} has patterns. The demo takes one plain word or phrase a line.")
    return name
