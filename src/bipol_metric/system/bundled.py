"""Where the lexica, weights and evaluate script are."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1].resolve()  # in the Hub's cache, each file is a link elsewhere
# setup.py copies these into a wheel; an editable install reads them from the checkout.
PATTERNS = (
    "LICENSE",
    "NOTICE",
    "lexica/README.md",
    "lexica/*/*",
    "metrics/bipol/*.*",
    "models/default/README.md",
    "models/fast/README.md",
    "models/*/weights/*",
)
ROOT = PACKAGE / "_bundled" if (PACKAGE / "_bundled").is_dir() else PACKAGE.parents[1]

LEXICA = ROOT / "lexica"
MODELS = {name: ROOT / "models" / name / "weights" for name in ("default", "fast")}
EVALUATE_SCRIPT = ROOT / "metrics" / "bipol" / "bipol.py"
EXAMPLES = PACKAGE / "examples"
