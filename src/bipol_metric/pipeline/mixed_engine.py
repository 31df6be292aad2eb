"""Score each text with the model settings and lexicon of its own language."""

from dataclasses import replace

from bipol_metric.metric.tally import Tally
from bipol_metric.pipeline.engine import Engine
from bipol_metric.pipeline.settings import Settings
from bipol_metric.system.errors import BipolError
from bipol_metric.text.batch import Batch, RowColumns
from bipol_metric.text.identifying import identify
from bipol_metric.text.languages import AUTO, LANGUAGES


def new_engine(settings: Settings) -> "Engine | MixedEngine":
    return MixedEngine(settings) if settings.lang == AUTO else Engine(settings)


class MixedEngine:
    def __init__(self, settings: Settings) -> None:
        given = settings.threshold
        thresholds = given if isinstance(given, tuple) else [given] * len(LANGUAGES)
        self._engines = {
            lang: Engine(replace(settings, lang=lang, threshold=threshold))
            for lang, threshold in zip(LANGUAGES, thresholds, strict=True)
        }
        first = next(iter(self._engines.values()))
        self.batch_rows = first.batch_rows
        setups = {lang: engine.setup for lang, engine in self._engines.items()}
        signatures = [setup.signature for setup in setups.values()]
        if len({signature.model for signature in signatures}) > 1:
            raise BipolError("This model is another one in each language; give --lang en or sv.")
        cuts = tuple(x.threshold for x in signatures if isinstance(x.threshold, float))
        signature = replace(
            first.setup.signature,
            lang=AUTO,
            threshold=cuts if len(set(cuts)) > 1 else first.setup.signature.threshold,
            lexicon="_".join(dict.fromkeys(signature.lexicon for signature in signatures)),
        )
        # Thresholds and error rates differ by language, so none is the whole corpus's.
        models = {lang: setup.model for lang, setup in setups.items()}
        shared = {
            key: value if all(model.get(key) == value for model in models.values()) else None
            for key, value in first.setup.model.items()
        }
        self.setup = replace(first.setup, signature=signature, model=shared | {"languages": models})

    def score(self, batch: Batch, with_details: bool) -> tuple[Tally, RowColumns]:
        languages = batch.columns.get("lang") or list(map(identify, batch.texts))
        languages = [lang if lang in LANGUAGES else "en" for lang in languages]
        total, scored = Tally(), RowColumns()
        for lang, engine in self._engines.items():
            if places := [place for place, own in enumerate(languages) if own == lang]:
                tally, columns = engine.score(batch.take(places), with_details)
                tally.languages[lang] = tally.samples
                total += tally
                for name, cells in columns.items():
                    column = scored.setdefault(name, [None] * len(batch))
                    for place, cell in zip(places, cells, strict=True):
                        column[place] = cell
        return total, scored
