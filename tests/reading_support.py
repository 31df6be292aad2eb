"""Write a file and read it as the command would."""

import csv
import io

from bipol_metric.readers.columns import Columns
from bipol_metric.readers.corpus import Reading, open_corpus


def opened(path, content=None, options=None, **columns):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return open_corpus([str(path)], Reading(Columns(**columns), **options or {}))


def read(*arguments, **options):
    with opened(*arguments, **options) as corpus:
        return list(corpus.records())


def texts(*arguments, **options):
    return ["bad" if record is None else record.text for record in read(*arguments, **options)]


def texts_and_warnings(*arguments, **options):
    with opened(*arguments, **options) as corpus:
        found = [text for batch in corpus.batches() for text in batch.texts]
        return found, " ".join(corpus.warnings())


def table(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()
