"""Cut a text into the pieces that a model judges one by one."""

from collections.abc import Iterator

from bipol_metric.text.units import Span, sentence_spans

PASSAGE_SENTENCES, PASSAGE_CHARACTERS = 3, 260
_LONGEST_SENTENCE = 500  # characters; anything longer is a list, or lacks its full stops


def passages(text: str) -> list[Span]:
    """Runs of a few sentences. A short text is one passage.

    >>> passages("Yes. No. Perhaps. We shall see.")
    [(0, 17), (18, 31)]
    """
    return runs(text, PASSAGE_CHARACTERS, PASSAGE_SENTENCES)


def runs(text: str, characters: int, sentences: int | None = None) -> list[Span]:
    """Neighbouring sentences, as many at a time as the limits allow."""
    found: list[Span] = []
    held = 0
    for start, end in _sentences(text):
        if found and end - found[-1][0] <= characters and held != sentences:
            found[-1], held = (found[-1][0], end), held + 1
        else:
            found.append((start, end))
            held = 1
    return found or [(0, len(text))]


def _sentences(text: str) -> Iterator[Span]:
    for start, end in sentence_spans(text):
        while end - start > _LONGEST_SENTENCE:
            limit = start + PASSAGE_CHARACTERS
            space = text.rfind(" ", start + 1, limit)
            yield start, space if space > 0 else limit
            start = space + 1 if space > 0 else limit
        yield start, end
