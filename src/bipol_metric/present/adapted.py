"""What `bipol adapt` prints."""

from collections.abc import Mapping
from pathlib import Path

from bipol_metric.estimate.adapting import Adapted
from bipol_metric.estimate.fitting import FOLDS
from bipol_metric.present.terminal import paragraph, sections, warning_paragraphs
from bipol_metric.text.tables import table


def adapt_summary(found: Adapted, lang: str, out: Path) -> str:
    def row(name: str, quality: Mapping[str, float]) -> list[str]:
        return [name, *(f"{quality[key]:.3f}" for key in ("macro_f1", "precision", "recall"))]

    rows = [
        ["", "macro F1", "precision", "recall"],
        *(row(f"before, --detect {head}", quality) for head, quality in found.before.items()),
        row(f"after, cross-validated in {FOLDS} folds", found.after),
    ]
    return sections(
        [
            f"Wrote {out}, from the {found.head} head and {found.labels:,} labels, "
            f"{found.positives:,} of them 1."
        ],
        table(rows, "text").split("\n"),
        paragraph(_verdict(found), indent=""),
        *warning_paragraphs(found.warnings),
        [f"Score with it: bipol score FILE --lang {lang} --model {out}"],
    )


def _verdict(found: Adapted) -> str:
    gain = found.gains["mab"]
    change = "{difference:+.3f} (95% interval {low:+.3f} to {high:+.3f})".format(**gain)
    if not found.beats_chance:
        return (
            "There is no gain: the adapted model finds your labels no better than chance. "
            "Check the labels, or add more."
        )
    if not found.gains_over("mab"):
        return (
            f"There is no gain that chance could not explain: macro F1 changes by {change}. "
            "Keep the built-in model, or add more labels."
        )
    rival = next((head for head in found.gains if not found.gains_over(head)), None)
    also = f" The built-in model does about as well with --detect {rival}." if rival else ""
    return f"Macro F1 gains {change} over the default flags.{also}"
