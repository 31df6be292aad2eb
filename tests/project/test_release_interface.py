"""Every module, name, argument, flag and route of bipol 0.1.0, against today's."""

import io
import json
import subprocess
import sys
from fractions import Fraction
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest
from release_interface import flags, takes_the_same_calls
from support import ROOT, write_csv

import bipol_metric
from bipol_metric.cli.main import main
from bipol_metric.released_paths.moves import MOVED

RELEASED = json.loads((ROOT / "tests/fixtures/release-0.1.0/interface.json").read_bytes())
# The inside of the row-by-row pipeline, which 0.1.0's manual called internal. These are gone, or
# take batches now.
INTERNAL = {
    "classifiers.base": "Classifier.probabilities",
    "classifiers.built_in": "BuiltInClassifier.probabilities",
    "classifiers.checkpoint": "CheckpointClassifier.probabilities",
    "classifiers.function": "FunctionClassifier.probabilities",
    "classifiers.load": "load_classifier",
    "classifiers.onnx": "Encoder Encoder.probabilities",
    "classifiers.word_table": "WordTable",
    "corpus.checkpoint": "Checkpoint.begin Checkpoint.finish",
    "corpus.encoding": "Opener",
    "corpus.executors": "executor",
    "corpus.formats.header": "MAX_TITLE_ROWS",
    "corpus.reading": "Corpus",
    "corpus.records": "read_records to_record",
    "corpus.rows": "RowSpool.add",
    "corpus.shard": "Job.settings Job.run describe score_shard",
    "corpus.source": "Source.pieces Source.damage",
    "corpus.table": "Table",
    "corpus.writers": "json_lines",
    "engine": "Engine.count",
    "flagging": "Flagger.judge",
    "inputs": "Record.group make_record to_records",
    "lexicon.match": "Lexicon.hits",
    "samples": "Sample Sample.row Sample.text Sample.record Selector Selector.samples draw shards",
    "scoring.comparison": "Ballot.add",
    "scoring.tally": "Tally.add_texts Tally.add_flagged Tally.add_label skews_of",
}


def released(module):
    try:
        return import_module(f"bipol_metric.{module}")
    except ModuleNotFoundError as error:
        if error.name.startswith("bipol_metric"):
            raise
        pytest.skip(f"needs {error.name}")


def still_works(module, name, parameters):
    try:
        value = attrgetter(name)(module)
    except AttributeError:
        return False
    return parameters is None or takes_the_same_calls(value, parameters)


@pytest.mark.parametrize("module", RELEASED["modules"])
def test_names_and_arguments(module):
    today, names = released(module), RELEASED["modules"][module]
    lost = [name for name, parameters in names.items() if not still_works(today, name, parameters)]
    assert lost == INTERNAL.get(module, "").split()


def test_the_public_names_and_the_modules_that_came_with_them():
    assert set(RELEASED["__all__"]) <= set(bipol_metric.__all__)
    program = "import bipol_metric as b; assert b.scoring.result.Result is b.Result; b.bundled.ROOT"
    subprocess.run([sys.executable, "-c", program], check=True)
    assert not hasattr(bipol_metric, "scoer")


def test_no_forward_hides_a_module():
    package = Path(bipol_metric.__file__).parent
    assert not [x for x in MOVED if package.joinpath(*x.split(".")).with_suffix(".py").exists()]


def test_flags():
    today, changed = flags(main), []
    for command, own in RELEASED["commands"].items():
        for flag, (*shape, choices) in own.items():
            *now, choices_now = today[command][flag]
            if now != shape or not set(choices) <= set(choices_now):
                changed.append((command, flag, shape, now))
    assert changed == []


def test_routes():
    demo = released("present.demo").build({"en": {"fast": "fast"}})
    routes = demo.get_api_info()["named_endpoints"]
    for name, old in RELEASED["routes"].items():
        new = routes[name]["parameters"]
        taken = [[each["parameter_name"], each["type"]["type"]] for each in new]
        assert taken == old["parameters"]
        assert all(each["parameter_has_default"] for each in new)
        assert [each["component"] for each in routes[name]["returns"]] == old["returns"]


def test_calls_whose_arguments_changed(tmp_path):
    path = write_csv(tmp_path / "a.csv", [("text", "site"), ("She left.", "a"), ("Ok", "b")])
    reading, auditing, rows = released("corpus.reading"), released("corpus.audit"), []
    columns = released("corpus.columns").Columns("text", group="site")
    with reading.open_corpus([str(path)], reading.Reading(columns)) as corpus:
        settings = released("settings").Settings(model=lambda texts: [0.9] * len(texts))
        result = auditing.audit(corpus, settings, auditing.Plan(), rows.append)
    assert list(result.groups) == [row["group"] for row in rows] == ["a", "b"]

    assert released("scoring.equations").axis_skew([1, 3, 1]) == Fraction(2, 5)
    assert released("lexicon.tokens").token_keys("Hon, MÄN") == ["hon", ",", "män"]
    detect_encoding = released("corpus.encoding").detect_encoding
    assert detect_encoding(lambda: io.BytesIO("män".encode())).startswith("utf-8")
    found = released("corpus.discovery").find_files(str(path), False, [], None, [])
    assert next(found)[0] == path
    assert (
        b"owner/bipol"
        in released("training.repositories").metric_files("owner/bipol", None)["bipol.py"]
    )
    claim = released("training.resuming").claim
    claim(tmp_path / "run", {"seed": 1})
    with pytest.raises(bipol_metric.BipolError):
        claim(tmp_path / "run", {"seed": 2})
