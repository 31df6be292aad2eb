"""Plain text: one text a line, or the whole file as one."""

from collections.abc import Iterator

from bipol_metric.readers.source import Source, decoded
from bipol_metric.readers.table import Block, ColumnBlock, Problems, Table, row_block
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG
from bipol_metric.text.units import is_hard_wrapped

HEADER = (("text",),)
_SAMPLE_LINES = 200


def open_lines(source: Source) -> Table:
    doubts: list[str] = []

    def blocks(_needed: object) -> Iterator[Block]:
        for numbers, lines in source.line_blocks():
            texts = [decoded(line).rstrip("\r\n") for line in lines]
            problems: Problems = {}
            if source.damage("".join(texts)):
                damages = enumerate(map(source.damage, texts))
                problems = {index: damage for index, damage in damages if damage}
            if numbers[0] == 1 and is_hard_wrapped("\n".join(texts[:_SAMPLE_LINES])):
                doubts[:] = [
                    f"The lines of {source.name} seem to be wrapped prose, but each was scored as "
                    "a text. To join them, use --format document with --unit sentence or paragraph."
                ]
            yield ColumnBlock(numbers, {"text": texts}, problems)

    return Table(source.name, HEADER, blocks, doubts=doubts)


def open_document(source: Source) -> Table:
    def blocks(_needed: object) -> Iterator[Block]:
        lines, size = [], 0
        for number, line in enumerate(source.lines(), 1):
            size += len(line)
            if size > MAX_CHARACTERS:
                raise source.error(number, TOO_LONG)
            if damage := source.damage(line):
                yield row_block([number], [damage])
                return
            lines.append(line.rstrip("\r\n"))
        yield row_block([1], [{"id": source.name, "text": "\n".join(lines)}])

    return Table(source.name, [("id",), *HEADER], blocks)
