"""A filter for datatrove's pipelines. Importing this imports `datatrove`."""

from typing import Any

from datatrove.pipeline.filters.base_filter import BaseFilter

from bipol_metric.library.predicting import predict
from bipol_metric.library.scorer import Scorer

Decision = bool | tuple[bool, str]


class BipolFilter(BaseFilter):  # type: ignore[misc]
    """Drops flagged documents, and notes `bipol_probability` in each one's metadata.

    Args:
        exclusion_writer: gets the dropped documents.
        documents_at_once: datatrove's batch size.
        settings: the arguments of `Scorer`.
    """

    name = "bipol"

    def __init__(
        self, exclusion_writer: Any = None, documents_at_once: int = 1000, **settings: Any
    ) -> None:
        super().__init__(exclusion_writer, documents_at_once)
        Scorer(**settings)  # a wrong setting fails here, and not in each task
        self.settings = settings

    def filter(self, doc: Any) -> Decision:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Any]) -> list[Decision]:
        rows = predict([doc.text for doc in batch], **self.settings)
        for doc, row in zip(batch, rows, strict=True):
            doc.metadata["bipol_probability"] = row["probability"]
            if row.get("targets"):
                doc.metadata["bipol_targets"] = row["targets"]
        return [(False, "bipol") if row["flagged"] else True for row in rows]
