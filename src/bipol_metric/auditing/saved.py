"""Files that an audit reads: a user's frames, and what `--json` saved."""

import json
from pathlib import Path

from bipol_metric.auditing.result import Audit
from bipol_metric.readers.corpus import Reading, open_corpus
from bipol_metric.readers.saved_results import opens_with_key
from bipol_metric.system.errors import BipolError


def read_frames(name: str) -> list[str]:
    """One on each line, or in the text column of any table that bipol reads."""
    with open_corpus([name], Reading()) as corpus:
        return [frame for batch in corpus.batches() for frame in batch.texts]


def is_saved_audit(name: str) -> bool:
    return opens_with_key(name, ['"audit_format_version"'])


def load_audit(name: str) -> Audit:
    if not is_saved_audit(name):
        raise BipolError(f"{name} is not an audit saved with --json, and the other side is.")
    try:
        return Audit.from_dict(json.loads(Path(name).read_bytes()))
    except (ValueError, RecursionError) as error:
        raise BipolError(f"{name}: {error}") from None
