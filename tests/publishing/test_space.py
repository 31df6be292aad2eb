import json
import tomllib

from huggingface_hub import SpaceCard
from mock_hub import LOOPBACK_ONLY, TOKEN, Repo, mock_hub
from support import ROOT, run_python

# The built-in weights are left out, which saves sending them back and forth.
PUBLISH = """
import contextlib
from bipol_metric.cli.main import main
from bipol_metric.system import bundled
bundled.PATTERNS = [pattern for pattern in bundled.PATTERNS if "weights" not in pattern]
with contextlib.redirect_stderr(sys.stdout):
    for arguments in sys.argv[1:]:
        print("status", main(["publish", "metric", *arguments.split()]), "=====")
"""
LATER_LIBRARY = """
from bipol_metric.publishing import library_copy
real = library_copy.files()
changed = real["bipol_metric/__init__.py"].read_bytes() + b"__version__ = 'later'"
kept = {name: path for name, path in real.items() if "weights" not in name}
library_copy.files = lambda: kept | {"bipol_metric/__init__.py": changed}
library_copy.digest = lambda: "later"
"""
# Someone who has installed only what the card asks for.
WITHOUT_LIBRARY = """
sys.modules.update(dict.fromkeys(["chardet", "jinja2", "loky", "openpyxl"]))
sys.path[:] = [path for path in sys.path if not os.path.exists(os.path.join(path, "bipol_metric"))]
"""
LOAD = """
import json, warnings, evaluate
for revision in sys.argv[1:]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        metric = evaluate.load("owner/bipol", revision=revision, model=lambda texts: [1.0])
    mismatch = any("not the one that was published" in str(each.message) for each in caught)
    flagged = metric.compute(predictions=["She left."])["flagged"]
    print(json.dumps([sys.modules["bipol_metric"].__version__, mismatch, flagged]))
"""


def publish(folder, endpoint, *commands):
    environment = {"HF_ENDPOINT": endpoint, "HF_TOKEN": TOKEN}
    return run_python(LOOPBACK_ONLY + PUBLISH, folder, *commands, **environment).split("=====")[:-1]


def card_of(repo):
    card = SpaceCard(repo.files["README.md"].decode()).data
    assert card.app_file in repo.files
    return card


def test_a_free_account_gets_a_static_space_and_keeps_an_older_demo(tmp_path):
    with mock_hub(repos := {}) as endpoint:
        repos["spaces/owner/older"] = Repo(sdk="gradio")
        commands = ["owner/bipol", "owner/bipol", "owner/demo --sdk gradio", "owner/older"]
        first, again, demo, older = publish(tmp_path, endpoint, *commands)
    for output in (first, again):
        assert "status 0" in output and "static Space" in output and "paid plan" in output
    card = card_of(repos["spaces/owner/bipol"])
    assert (card.sdk, card.sdk_version) == ("static", None) and "evaluate" in card.tags
    assert b'evaluate.load("owner/bipol"' in repos["spaces/owner/bipol"].files["index.html"]
    assert "status 2" in demo and "paid plan" in demo and "--sdk static is free" in demo
    assert "spaces/owner/demo" not in repos
    assert "status 0" in older and card_of(repos["spaces/owner/older"]).sdk == "gradio"


def test_a_paid_account_gets_the_demo_unless_it_declines(tmp_path):
    with mock_hub(repos := {}, paid=True) as endpoint:
        outputs = publish(tmp_path, endpoint, "owner/bipol", "owner/plain --sdk static")
    assert all("status 0" in output and "paid plan" not in output for output in outputs)
    assert [card_of(repo).sdk for repo in repos.values()] == ["gradio", "static"]


def test_a_revision_pins_the_library_and_another_library_is_pointed_out(tmp_path):
    from bipol_metric import __version__

    with mock_hub(repos := {}) as endpoint:
        environment = {"HF_ENDPOINT": endpoint, "HF_TOKEN": TOKEN}
        publish(tmp_path, endpoint, "owner/bipol")
        first = repos["spaces/owner/bipol"].commit
        run_python(LOOPBACK_ONLY + LATER_LIBRARY + PUBLISH, tmp_path, "owner/bipol", **environment)
        assert b"'later'" in repos["spaces/owner/bipol"].files["bipol_metric/__init__.py"]
        # Another script for the same library, which finds the fetched copy and checks it.
        repo = repos["spaces/owner/bipol"]
        script = repo.history[first].files["bipol.py"] + b"AGAIN = True\n"
        repo.history["again"] = Repo({"bipol.py": script})
        code = LOOPBACK_ONLY + WITHOUT_LIBRARY + LOAD
        output = run_python(code, tmp_path, first, "again", "main", HF_ENDPOINT=endpoint)
    assert [json.loads(line) for line in output.splitlines()] == [
        [__version__, False, 1],
        [__version__, False, 1],
        [__version__, True, 1],
    ]


def test_the_space_holds_what_it_needs(bipol, tmp_path):
    options = ["--swedish-model", "owner/mt5", "--dry-run", "--out", tmp_path / "space"]
    bipol("publish", "metric", "owner/my-bipol", *options)
    card = SpaceCard.load(tmp_path / "space/README.md")
    assert (card.data.sdk, card.data.app_file) == ("gradio", "app.py")
    assert 'evaluate.load("owner/my-bipol"' in card.text
    assert "'owner/mt5'" in (tmp_path / "space/my-bipol.py").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = project["dependencies"] + project["optional-dependencies"]["hub"]
    assert (tmp_path / "space/requirements.txt").read_text().splitlines() == needs
