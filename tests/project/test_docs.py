"""The examples in the docs run, and what they show is what comes out."""

import os
import re
import subprocess
import sysconfig

import pytest
from huggingface_hub import DatasetCard, ModelCard, SpaceCard
from support import NO_NETWORK, ROOT, run_python

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [
    *ROOT.glob("*.md"),
    *(
        page
        for part in ("docs", "lexica", "metrics", "models", "datasets")
        for page in ROOT.glob(f"{part}/**/*.md")
    ),
]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def shell(command, folder):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, "PYTHONUTF8": "1"}
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_python_examples(tmp_path):
    examples = [
        code for page in PAGES for code in blocks(page.read_text(encoding="utf-8"), "python")
    ]
    assert len(blocks(README, "python")) >= 2
    code = NO_NETWORK + "".join(f"exec({example!r}, {{}})\n" for example in examples)
    printed = run_python(code, tmp_path).splitlines()
    shown = re.findall(r"^print\(.*\)  # (.*)$", "".join(examples), re.MULTILINE)
    assert printed == shown


def test_the_readmes_commands(tmp_path):
    for name in ("texts.txt", "comments.csv", "old.txt", "new.txt"):
        (tmp_path / name).write_text("body,gold,year\nIt rained.,0,2020\n")
    (tmp_path / "svenska.jsonl").write_text('{"text": "Det regnar."}\n')
    lines = "".join(blocks(README, "sh")).splitlines()
    commands = [line for line in lines if line.startswith("bipol ")]
    assert len(commands) >= 3
    assert all(re.search("bipol|Wrote", shell(command, tmp_path)) for command in commands)


def test_the_readme_shows_the_examples_real_output(tmp_path):
    output = shell("bipol score --example", tmp_path).splitlines()
    (shown,) = blocks(README, "text")
    assert [line for line in shown.splitlines() if line not in output] == ["..."]


@pytest.mark.parametrize(
    "command",
    [
        *("score", "compare", "audit", "filter", "merge", "demo", "train", "publish"),
        *("draw", "adapt"),
        *(f"dataset {step}" for step in ("download", "prepare", "build", "translate", "check")),
    ],
)
def test_every_flag_is_documented(bipol, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # so that no flag is broken at a hyphen
    reference = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    flags = set(re.findall(r"--[a-z0-9-]+", bipol(*command.split(), "--help")[1])) - {"--help"}
    assert flags
    assert {flag for flag in flags if flag not in reference} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings]


def test_cards_have_hub_metadata():
    for name in ("default", "fast", "mt5-mab-swedish"):
        model = ModelCard.load(ROOT / "models" / name / "README.md").data
        assert model.license == "apache-2.0" and "sv" in model.language
    assert DatasetCard.load(ROOT / "datasets/mab-swedish/README.md").data.language == ["sv"]
    assert {"evaluate", "metric"} <= set(SpaceCard.load(ROOT / "metrics/bipol/README.md").data.tags)
