"""Plain text: one text a line, or the whole file as one."""

from bipol_metric.readers.source import Source
from bipol_metric.readers.table import Rows, Table
from bipol_metric.text.inputs import MAX_CHARACTERS, TOO_LONG

HEADER = (("text",),)


def open_lines(source: Source) -> Table:
    def rows(_needed: object) -> Rows:
        for number, line in enumerate(source.lines(), 1):
            yield number, source.damage(line) or {"text": line.rstrip("\r\n")}

    return Table(source.name, HEADER, rows)


def open_document(source: Source) -> Table:
    def rows(_needed: object) -> Rows:
        lines, size = [], 0
        for number, line in enumerate(source.lines(), 1):
            size += len(line)
            if size > MAX_CHARACTERS:
                raise source.error(number, TOO_LONG)
            if damage := source.damage(line):
                yield number, damage
                return
            lines.append(line.rstrip("\r\n"))
        yield 1, {"id": source.name, "text": "\n".join(lines)}

    return Table(source.name, [("id",), *HEADER], rows)
