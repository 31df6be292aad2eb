"""Open results that `--json` saved."""

import json
from collections.abc import Iterable
from pathlib import Path

from bipol_metric.metric.result import Result
from bipol_metric.system.errors import BipolError

_OPENING_BYTES = 4096
_TELLING_KEYS = ('"corpus_level"', '"sentence_level"', '"dominant"')


def is_saved_result(name: str) -> bool:
    return opens_with_key(name, _TELLING_KEYS)


def opens_with_key(name: str, keys: Iterable[str]) -> bool:
    if not Path(name).is_file():
        return False
    with open(name, "rb") as file:
        opening = file.read(_OPENING_BYTES)
    text = opening.decode(json.detect_encoding(opening), "replace")
    return text.lstrip().startswith("{") and any(f"{key}:" in text for key in keys)


def load_result(name: str) -> Result:
    try:
        # From bytes, json also reads the UTF-16 that a PowerShell redirection writes.
        return Result.from_dict(json.loads(Path(name).read_bytes()))
    except BipolError as error:
        raise BipolError(f"{name}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise BipolError(f"{name} is not a result saved with --json ({error}).") from None
