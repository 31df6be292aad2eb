"""A `datasets` builder for MAB-Swedish, and for English MAB with config_name="en".

Current `datasets` runs no scripts, so use the class directly, as the card shows. Without
`data_dir`, a folder of the authors' CSV files, it downloads them.
"""

from collections.abc import Iterator
from typing import Any, ClassVar

import bipol_metric
import datasets
from bipol_metric.mab.dataset_folder import features


class MabSwedish(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    BUILDER_CONFIGS: ClassVar = [
        datasets.BuilderConfig(name=lang, version=datasets.Version("1.0.0"))
        for lang in ("sv", "en")
    ]
    DEFAULT_CONFIG_NAME = "sv"

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description="Online comments labelled as biased or unbiased (Adewumi et al. 2023).",
            features=features(),
            homepage="https://arxiv.org/abs/2301.12139",
            license="cc-by-4.0",
        )

    def _split_generators(self, _downloads: Any) -> list[datasets.SplitGenerator]:
        splits = bipol_metric.load_mab(self.config.name, self.config.data_dir)
        return [datasets.SplitGenerator(name, {"rows": rows}) for name, rows in splits.items()]

    def _generate_examples(self, rows: Any) -> Iterator[tuple[int, dict[str, Any]]]:
        yield from enumerate(rows)
