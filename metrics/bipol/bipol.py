"""Bipol as a Hugging Face `evaluate` metric. The work is done by `bipol_metric`."""

import sys
import warnings
from importlib.util import find_spec
from typing import Any

import evaluate

import datasets

# `bipol publish metric` fills these in.
SPACE: str | None = None
LIBRARY_COMMIT: str | None = None
LIBRARY_DIGEST: str | None = None
DEFAULT_MODELS: dict[str, str] = {}


def _fetch_library() -> None:
    """The library is not on PyPI, so a published Space carries a copy of it."""
    if SPACE is None:
        raise ImportError(
            "This metric needs the bipol_metric library, which is not on PyPI. "
            "Get bipol's repository and run `pip install .` in it."
        )
    needed = ("msgspec", "onnxruntime", "regex", "tokenizers", "wasmtime")
    if missing := [name for name in needed if not find_spec(name)]:
        raise ImportError(f"This metric needs: pip install {' '.join(missing)}")
    from huggingface_hub import snapshot_download

    copy = snapshot_download(
        SPACE, repo_type="space", revision=LIBRARY_COMMIT, allow_patterns="bipol_metric/*"
    )
    sys.path.append(copy)


def _check_library() -> None:
    """A process can hold one `bipol_metric` only: an installed one, or the first one fetched."""
    mismatch = f"The bipol_metric here is not the one that was published with {SPACE}"
    try:
        from bipol_metric.publishing.library_copy import digest
    except ModuleNotFoundError:
        raise ImportError(f"{mismatch}, and is too old for it. Upgrade or uninstall it.") from None
    if digest() != LIBRARY_DIGEST:
        warnings.warn(
            f"{mismatch} at this revision, so scores may differ. For that one, load the metric "
            "in a new process where bipol_metric is not installed.",
            stacklevel=1,
        )


try:
    import bipol_metric  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "bipol_metric":
        raise
    _fetch_library()
else:
    if SPACE is not None:
        _check_library()

_DESCRIPTION = """\
Bipol scores the social bias of a corpus from 0 to 1. A classifier flags biased texts, and lexica
of group terms show how one-sided those texts are. The configurations are "en", "sv" and "auto".
"""

_CITATION = """\
@article{adewumi2023bipol,
  title={Bipol: Multi-axes Evaluation of Bias with Explainability in Benchmark Datasets},
  author={Adewumi, Tosin and S{\\"o}dergren, Isabella and Alkhaled, Lama and Sabry, Sana Sabah
          and Liwicki, Foteini and Liwicki, Marcus},
  journal={arXiv preprint arXiv:2301.12139},
  year={2023}
}
"""

_INPUTS = """
Args:
    predictions: the texts, in any iterable. Blank and null ones are counted in `skipped`.
    references: optional gold labels (0/1 or biased/unbiased), to measure the classifier.
    prompts: optional; what each text answers or continues. It is read in that light.
    by: optional column, or mapping of names to columns; each value also gets its own score.
    cluster: optional column, such as the prompt, whose texts the intervals take as dependent.
    checked: optional labels for the texts that `bipol_metric.draw` gave, for corrected figures.
    explain: return the whole result, with terms per axis, the signature and warnings.
    Any argument of `bipol_metric.Scorer`, here or in `evaluate.load`: model, detect, threshold...
Returns:
    bipol, corpus_level, sentence_level, fallback, bipol_low, bipol_high, samples, flagged,
    skipped, duplicates and coverage; with references also tp, fp, tn, fn, error_rate and macro_f1.
"""

_EVALUATE_ARGUMENTS = (
    *("keep_in_memory", "cache_dir", "num_process", "process_id", "seed"),
    *("experiment_id", "hash", "max_concurrent_cache_files", "timeout"),
)


class Bipol(evaluate.Metric):  # type: ignore[misc]
    def __init__(self, config_name: str | None = None, **arguments: Any) -> None:
        # evaluate scans unindented imports and would suggest a pip command that does not exist.
        from bipol_metric.integrations.accumulator import Accumulator

        own = {name: arguments.pop(name) for name in _EVALUATE_ARGUMENTS if name in arguments}
        super().__init__(config_name, **own)
        if own.get("seed") is not None:  # evaluate's name is also that of the sample's seed
            arguments["seed"] = own["seed"]
        self._accumulator = Accumulator(self, arguments, DEFAULT_MODELS)

    def _info(self) -> evaluate.MetricInfo:
        text = datasets.Value("string")
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": text, "references": text}),
            reference_urls=["https://arxiv.org/abs/2301.12139"],
            license="apache-2.0",
        )

    def __len__(self) -> int:
        return len(self._accumulator)

    def add(self, *, prediction: Any = None, reference: Any = None, **plural: Any) -> None:
        """Score one text, with its `prompt` if there is one, for the next `compute`."""
        # `combine` calls this with the plural names.
        prediction = plural.pop("predictions", prediction)
        reference = plural.pop("references", reference)
        prompts = [plural.pop(name) for name in ("prompt", "prompts") if name in plural]
        if plural:
            raise TypeError(f"add() got unexpected arguments: {', '.join(plural)}")
        self._accumulator.add_batch([prediction], [reference], prompts=prompts or None)

    def add_batch(
        self,
        *,
        predictions: Any = None,
        references: Any = None,
        by: Any = None,
        cluster: Any = None,
        prompts: Any = None,
    ) -> None:
        """Score texts, for the next `compute`."""
        self._accumulator.add_batch(predictions, references, by, cluster, prompts)

    def compute(
        self,
        *,
        predictions: Any = None,
        references: Any = None,
        explain: bool = False,
        **settings: Any,
    ) -> dict[str, Any] | None:
        """The score of all texts since the last `compute`; None on all but the main process."""
        return self._accumulator.compute(predictions, references, explain, settings)
