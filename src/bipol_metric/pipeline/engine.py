"""Both stages of bipol on one batch of samples. Every door and every worker runs this."""

from zlib import crc32

import numpy as np

from bipol_metric.lexicon.load import load_lexicon
from bipol_metric.lexicon.match import Matches
from bipol_metric.metric.cautions import UNTARGETED
from bipol_metric.metric.cluster_counting import count_clusters
from bipol_metric.metric.counting import Findings, Occurrences, skews
from bipol_metric.metric.result import Setup
from bipol_metric.metric.signature import Signature
from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline import details
from bipol_metric.pipeline.flagging import Flagger
from bipol_metric.pipeline.settings import Settings
from bipol_metric.pipeline.targets import attacks, saved_attacks
from bipol_metric.system import bundled
from bipol_metric.text.arrays import Mask
from bipol_metric.text.batch import BATCH_ROWS, Batch, RowColumns
from bipol_metric.text.groups import group_names
from bipol_metric.text.packed import PackedTexts
from bipol_metric.text.traits import TRAITS, batch_traits

_SLOW_BATCH_ROWS = 256


class Engine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        folder = bundled.LEXICA / settings.lang if settings.lexicon is None else settings.lexicon
        self._lexicon = load_lexicon(folder)
        self._flagger = Flagger(settings)
        usual = BATCH_ROWS if self._flagger.info.is_quick else _SLOW_BATCH_ROWS
        self.batch_rows = max(usual, settings.batch_size or 0)
        signature = Signature(
            lang=settings.lang,
            model=self._flagger.info.identity,
            threshold=self._flagger.threshold,
            lexicon=self._lexicon.digest,
            empty=settings.empty,
            unique=bool(settings.unique),
            unit=settings.unit,
            detect=settings.detect,
            prompted=settings.prompted,
        )
        self.setup = Setup(
            signature, self._flagger.describe(), self._lexicon.types_by_axis, self._lexicon.warnings
        )

    def score(self, batch: Batch, with_details: bool) -> tuple[Tally, RowColumns]:
        """Without details, the columns are only `row` and `flagged`."""
        lexicon, texts = self._lexicon, PackedTexts(batch.texts)
        verdicts = self._flagger.judge(batch, texts, with_details)
        is_flagged = verdicts.probability >= self._flagger.cut
        flagged = np.flatnonzero(is_flagged)

        searched = np.arange(len(texts)) if self._settings.baselines else flagged
        in_any = lexicon.match(texts, searched, with_details)
        in_flagged = np.flatnonzero(is_flagged[in_any.texts])
        matches = Matches._make(column[in_flagged] for column in in_any)
        mentions = Occurrences(matches.texts, lexicon.group_of_term[matches.terms], lexicon.groups)
        by_axis, by_text = skews(mentions, lexicon.axis_of_group, flagged, self._settings.empty)
        found = {
            "terms": Occurrences(matches.texts, matches.terms, lexicon.terms),
            "axis_skews": by_axis,
            "skews": by_text,
            "confusion": _confusion(batch, is_flagged),
            "traits": self._traits(batch, texts, is_flagged),
        }
        if self._settings.detect == "prejudice":
            found["targets"], found["target_groups"] = (
                saved_attacks(flagged, batch.columns, mentions)
                if verdicts.targets is None
                else attacks(
                    flagged, verdicts.targets[flagged], self._flagger.info.groups, mentions
                )
            )

        amounts = {
            "samples": np.ones(len(texts)),
            "flagged": is_flagged,
            "covered": np.bincount(matches.texts, minlength=len(texts)) > 0,
            "characters": texts.lengths,
        }
        if self._settings.baselines:
            amounts["searched"] = amounts["samples"]
            found["mentions"], found["flagged_mentions"] = self._mentions(in_any, is_flagged)
        hashes = np.fromiter(map(crc32, texts.encoded), np.int64, len(texts))
        groups = group_names(batch.groups) if batch.groups else None
        tally = Findings(amounts, found, hashes).tally(groups)
        if (rows_are_split := self._settings.unit != "text") or "cluster" in batch.columns:
            count_clusters(tally, batch, rows_are_split, groups, is_flagged, found)
        if with_details:
            return tally, details.columns(batch, groups, verdicts, is_flagged, matches, found)
        return tally, {"row": batch.rows.tolist(), "flagged": is_flagged.tolist()}

    def _mentions(self, matches: Matches, is_flagged: Mask) -> tuple[Occurrences, Occurrences]:
        """Each group once for each text that names it: in all texts, and in the flagged ones."""
        groups = self._lexicon.groups
        named = np.zeros((len(is_flagged), len(groups)), bool)
        named[matches.texts, self._lexicon.group_of_term[matches.terms]] = True
        texts, codes = np.divmod(np.flatnonzero(named), len(groups))
        kept = is_flagged[texts]
        return Occurrences(texts, codes, groups), Occurrences(texts[kept], codes[kept], groups)

    def _traits(self, batch: Batch, texts: PackedTexts, is_flagged: Mask) -> Occurrences:
        untargeted = np.zeros(len(texts), bool)
        if self._settings.detect == "prejudice" and self._settings.saved_model:
            saved = batch.columns.get("targets") or [None] * len(texts)
            untargeted = is_flagged & [targets is None for targets in saved]
        owners, codes = np.nonzero(np.column_stack([batch_traits(texts), untargeted]))
        return Occurrences(owners, codes, (*TRAITS, UNTARGETED))


def _confusion(batch: Batch, is_flagged: Mask) -> Occurrences:
    labels = np.array(batch.columns.get("label", ()), np.float64)  # None becomes NaN
    labelled = np.flatnonzero(~np.isnan(labels))
    codes = 2 * labels[labelled].astype(np.int64) + is_flagged[labelled]
    return Occurrences(labelled, codes, ("tn", "fp", "fn", "tp"))
