import json

import pytest
from mock_hub import LOOPBACK_ONLY, TOKEN, mock_hub
from support import run_python

# Runs each argument as a command, and ends its output with the status.
COMMANDS = """
import contextlib
from bipol_metric.cli.main import main
with contextlib.redirect_stderr(sys.stdout):
    for command in sys.argv[1:]:
        print(f"\\n=====", main(command.split()), "=====")
"""
# Someone who has evaluate and PyPI's packages, but not ours.
STRANGER = """
import json
sys.path[:] = [path for path in sys.path if not os.path.exists(os.path.join(path, "bipol_metric"))]
import evaluate
for options in ({"model": "owner/mt5-mab-swedish"}, {}):
    metric = evaluate.load("owner/bipol", "sv", **options)
    print(json.dumps(metric.compute(predictions=sys.argv[1:], explain=True)))
english = evaluate.load("owner/bipol")
print(json.dumps(english.compute(predictions=["Women are too stupid to lead."])))
assert "spaces--owner--bipol" in sys.modules["bipol_metric"].__file__
"""


def run_commands(folder, commands, **environment):
    parts = run_python(LOOPBACK_ONLY + COMMANDS, folder, *commands, **environment).split("=====")
    return list(zip(map(int, parts[1::2]), parts[::2], strict=False))


def test_from_csv_files_to_a_published_metric_that_pulls_in_the_checkpoint(
    checkpoint, release, tmp_path
):
    pytest.importorskip("optuna", reason="needs the 'train' extra")
    import bipol_metric

    texts = ["she was rude", "he is kind", "the rude he"]
    repos = {"google/mt5-small": checkpoint("mt5", head="Seq2SeqLM", dropout_rate=0.0)}
    steps = {
        "dataset prepare release --out mab": (0, "Wrote mab"),
        "publish dataset owner/mab-swedish --from mab": (0, "Published"),
        "train owner/mab-swedish --label-column gold --out x": (2, "no column is named 'gold'"),
        "train owner/mab-swedish --model owner/absent --out x": (2, "nor a model on the Hub"),
        "train owner/mab-swedish --lang sv --epochs 8 --learning-rate 0.02 --out mt5 "
        "--push-to-hub owner/private-copy --private": (0, "Published"),
        "publish model owner/mt5-mab-swedish --from mt5": (0, "Published"),
        "publish model owner/mt5-mab-swedish --from mt5 --private": (2, "exists and is public"),
        "publish metric owner/bipol --swedish-model owner/mt5-mab-swedish": (0, "Published"),
    }
    with mock_hub(repos) as endpoint:
        outcomes = run_commands(tmp_path, steps, HF_ENDPOINT=endpoint, HF_TOKEN=TOKEN)
        for (status, says), outcome in zip(steps.values(), outcomes, strict=True):
            assert outcome[0] == status and says in outcome[1] and TOKEN not in outcome[1], outcome[
                1
            ]
        (tmp_path / "stranger").mkdir()
        environment = {"HF_ENDPOINT": endpoint, "BIPOL_NO_HOOK": "1"}
        output = run_python(LOOPBACK_ONLY + STRANGER, tmp_path / "stranger", *texts, **environment)

    named, by_default, english = map(json.loads, output.splitlines())
    local = bipol_metric.score(texts, lang="sv", model=tmp_path / "mt5").to_dict()
    assert named == by_default and named | {"model": 0} == local | {"model": 0}
    assert (local["flagged"], english["bipol"]) == (2, 1)
    assert named["model"]["revision"] == repos["owner/mt5-mab-swedish"].commit

    assert repos["owner/private-copy"].private
    card = repos["owner/mt5-mab-swedish"].files["README.md"].decode()
    for part in (
        "base_model: google/mt5-small",
        "- owner/mab-swedish",
        "--model owner/mt5-mab-swedish",
    ):
        assert part in card
    assert not any(name.startswith("runs/") for name in repos["owner/mt5-mab-swedish"].files)
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    stored += [content for repo in repos.values() for content in repo.files.values()]
    assert not any(TOKEN.encode() in content for content in stored)


def test_a_missing_or_refused_token(prepared, tmp_path):
    publish = "publish dataset owner/mab --from mab"
    with mock_hub(repos := {}) as endpoint:
        commands = [publish, "train mab --out x --push-to-hub owner/model", f"{publish} --dry-run"]
        missing, before_training, dry = run_commands(tmp_path, commands, HF_ENDPOINT=endpoint)
        (refused,) = run_commands(tmp_path, [publish], HF_ENDPOINT=endpoint, HF_TOKEN="hf_wrong")
    assert before_training[0] == 2 and "hf auth login" in before_training[1]
    assert missing[0] == 2 and "hf auth login" in missing[1]
    assert (
        refused[0] == 2 and "write access to owner" in refused[1] and "hf_wrong" not in refused[1]
    )
    assert dry[0] == 0 and "Would publish 5 files" in dry[1] and repos == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["metric", "bipol"], "write OWNER/NAME"),
        (["metric", "owner/app"], "call it bipol"),
        (["metric", "owner/bipol", "--swedish-model", "./mt5"], "takes a Hub id"),
        (["model", "owner/model", "--sdk", "static"], "for the metric"),
        (["model", "owner/model"], "no finished run"),
        (["dataset", "owner/data"], "name one with --from"),
    ],
)
def test_what_cannot_be_published(refusal, arguments, message):
    assert message in refusal("publish", *arguments, "--dry-run")
