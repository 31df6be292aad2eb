"""Both stages of bipol on one shard of samples. Every door and every worker runs this."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.metric.cautions import traits_of
from bipol_metric.metric.result import Setup
from bipol_metric.metric.signature import Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.flagging import Flagger
from bipol_metric.pipeline.samples import Sample
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system import bundled

Row = dict[str, Any]
RowHandler = Callable[[Row], object]

_SHARD_TEXTS, _QUICK_SHARD_TEXTS = 256, 2048


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._empty = settings.empty
        folder = bundled.LEXICA / settings.lang if settings.lexicon is None else settings.lexicon
        self._lexicon = load_lexicon(folder)
        self._flagger = Flagger(settings)
        usual = _QUICK_SHARD_TEXTS if self._flagger.is_quick else _SHARD_TEXTS
        self.shard_size = max(usual, settings.batch_size or 0)
        signature = Signature(
            lang=settings.lang,
            model=self._flagger.identity,
            threshold=self._flagger.threshold,
            lexicon=self._lexicon.digest,
            empty=settings.empty,
            unique=bool(settings.unique),
            unit=settings.unit,
        )
        self.setup = Setup(
            signature, self._flagger.describe(), self._lexicon.types_by_axis, self._lexicon.warnings
        )

    def count(self, shard: Sequence[Sample], on_row: RowHandler | None = None) -> Tally:
        tallies: dict[str | None, Tally] = defaultdict(Tally)
        texts: dict[str | None, list[str]] = defaultdict(list)
        axis_count = len(self._lexicon.types_by_axis)
        for sample, (probability, flagged) in zip(shard, self._flagger.judge(shard), strict=True):
            _, text, record = sample
            group = record.groups[0] if record.groups else None
            tally = tallies[group]
            texts[group].append(text)
            matches, skew = [], None
            if flagged:
                matches = self._lexicon.find(text) if on_row else []
                hits = [match[:3] for match in matches] if on_row else self._lexicon.hits(text)
                skew = tally.add_flagged(hits, axis_count, self._empty)
            if record.label is not None:
                tally.add_label(record.label, flagged)
            if on_row:
                extras = {"id": record.id, "group": group, "label": record.label}
                on_row(
                    {
                        "row": sample.row,
                        "text": text,
                        "probability": probability,
                        "flagged": flagged,
                        "skew": None if skew is None else float(skew),
                        "matches": [match._asdict() for match in matches],
                        "passage": {"start": 0, "end": len(text)} if flagged else None,
                        **{key: value for key, value in extras.items() if value is not None},
                    }
                )

        total = Tally()
        for group, tally in tallies.items():
            tally.add_texts(texts[group])
            tally.traits.update(chain.from_iterable(map(traits_of, texts[group])))
            total += tally
            if group is not None:
                total.groups[group] = tally
        return total
