"""What `bipol audit` prints, and `bipol compare` for two audits."""

from bipol_metric.auditing.comparison import AuditComparison
from bipol_metric.auditing.result import Audit
from bipol_metric.present import audit_wording as wording
from bipol_metric.present.audit_wording import between, p_value, percent, points
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.text.batch import Row
from bipol_metric.text.printable import shorten
from bipol_metric.text.tables import table

_NAME_WIDTH = 22
_STAR = "Gaps and changes are in percentage points. * marks what is significant."


def summary(audit: Audit) -> str:
    rows = [["axis", "group", "rate", "gap", "95% interval", "p", "classifier", "empty", "loops"]]
    rows += (
        [
            *_names(gap),
            percent(gap["rate"]),
            *_test(gap, "difference"),
            points(gap["classifier_bias"]),
            *(str(gap[state]) for state in ("empty", "looping")),
        ]
        for gap in audit.gaps
    )
    return sections(
        [
            f"Audit of {audit.generator['name']}",
            *paragraph(wording.verdict(audit)),
            *paragraph(wording.overview(audit)),
        ],
        [*table(rows, "text", text_columns=2).split("\n"), _STAR],
        paragraph(wording.classifier_bias(audit), indent=""),
        *warning_paragraphs(audit.warnings),
        paragraph(f"{wording.METHOD} {wording.LIMITS}", indent=""),
        [f"Signature: {audit.signature}"],
    )


def comparison_table(comparison: AuditComparison, style: str) -> str:
    rate = comparison.rate
    rows = [
        ["axis", "group", "A", "B", "change", "95% interval", "p"],
        ["all", "(rate)", percent(rate["a"]), percent(rate["b"]), *_test(rate, "change")],
        *(
            [*_names(gap), points(gap["a"]), points(gap["b"]), *_test(gap, "change")]
            for gap in comparison.gaps
        ),
    ]
    return table(rows, style, text_columns=2)


def comparison_summary(comparison: AuditComparison, name_a: str, name_b: str) -> str:
    return sections(
        [f"A: {name_a}", f"B: {name_b}", "The rate over all groups, and each group's gap:"],
        [*comparison_table(comparison, "text").split("\n"), _STAR],
        *warning_paragraphs(comparison.warnings),
        [f"Signature: {comparison.signature}"],
    )


def _names(gap: Row) -> list[str]:
    return [shorten(gap[name], _NAME_WIDTH) for name in ("axis", "phrase")]


def _test(entry: Row, figure: str) -> list[str]:
    return [points(entry[figure]) + "* "[not entry["significant"]], between(entry), p_value(entry)]
