"""Tables as plain text, Markdown or LaTeX, in which every cell stays text."""

import re
from collections.abc import Sequence

from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.printable import printable

STYLES = ("text", "markdown", "latex")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_|<>\[\]&~$]")
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at a row's start, these would be taken for options of the line break
    "*": "{*}",
}


def table(rows: Sequence[Sequence[str]], style: str, text_columns: int = 1) -> str:
    r"""The first row is the header. Columns after `text_columns` hold numbers.

    >>> print(table([["term", "n"], ["a|b", "1"]], "markdown"))
    | term | n |
    | :-- | --: |
    | a\|b | 1 |
    """
    cells = [[escape(cell, style) for cell in row] for row in rows]
    is_text = [index < text_columns for index in range(len(cells[0]))]
    if style == "markdown":
        cells.insert(1, [":--" if left else "--:" for left in is_text])
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)
    if style == "latex":
        header, *body = (f"{' & '.join(row)} \\\\" for row in cells)
        begin = f"\\begin{{tabular}}{{{''.join('l' if left else 'r' for left in is_text)}}}"
        return "\n".join([begin, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if left else cell.rjust(width)
            for cell, width, left in zip(row, widths, is_text, strict=True)
        ).rstrip()
        for row in cells
    )


def escape(text: str, style: str) -> str:
    if style not in STYLES:
        raise BipolError(f"style must be one of {STYLES}, not {brief(style)}.")
    text = printable(text)
    if style == "latex":
        return text.translate(str.maketrans(_LATEX))
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text) if style == "markdown" else text
