"""The picture of a run's confusion matrix."""

from collections.abc import Mapping
from pathlib import Path

from bipol_metric.text.printable import shorten
from bipol_metric.writers.figures import new_figure


def save_confusion_matrix(cells: Mapping[str, int], title: str, path: Path) -> None:
    matrix = [[cells["tn"], cells["fp"]], [cells["fn"], cells["tp"]]]
    most = max(map(max, matrix))
    with new_figure(path, (4.6, 4)) as figure:
        plot = figure.add_subplot()
        plot.imshow(matrix, cmap="Blues", vmin=0)
        for gold, counts in enumerate(matrix):
            for flag, count in enumerate(counts):
                colour = "white" if count > most / 2 else "black"
                plot.text(flag, gold, f"{count:,}", ha="center", va="center", color=colour, size=14)
        plot.set_xticks([0, 1], ["unbiased", "biased"])
        plot.set_yticks([0, 1], ["unbiased", "biased"])
        plot.set(xlabel="predicted", ylabel="gold label", title=shorten(title, 55))
