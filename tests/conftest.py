import json
import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings

# Set before the libraries are imported: they would otherwise report usage over the network.
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"

pytest_plugins = ["browser_fixtures", "dataset_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

WORDS = "she he is was kind rude the a and ! . 0 1 biased un ##biased classify :".split()
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("BIPOL_DATA")
    if not folder:
        pytest.skip("set BIPOL_DATA to the folder of labelled data, which is not distributed")
    assert Path(folder, "dev").is_dir(), f"BIPOL_DATA={folder} has no dev/"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def downloads():
    if not os.environ.get("BIPOL_TEST_DOWNLOADS"):
        pytest.skip("set BIPOL_TEST_DOWNLOADS=1 to download packages and models")


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    from support import SMALL_LEXICON, write_lexicon

    return write_lexicon(tmp_path_factory.mktemp("lexicon"), SMALL_LEXICON)


@pytest.fixture
def bipol(capsys):
    """Runs the command in this process, and returns its status, output and errors."""
    from bipol_metric.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        try:
            status = main([*map(str, arguments)])
        except SystemExit as exit_:
            status = exit_.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def cli(bipol):
    return partial(bipol, "score")


@pytest.fixture
def result_of(bipol):
    """The JSON that a successful command prints."""

    def run(*arguments):
        status, output, errors = bipol(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


@pytest.fixture
def refusal(bipol):
    """The one-line error of a command that must fail."""

    def run(*arguments):
        status, output, errors = bipol(*arguments)
        assert (status, output) == (2, "") and "Traceback" not in errors, errors
        return errors.splitlines()[-1]

    return run


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    """Saves a tiny random model of a real architecture, and returns its folder."""
    torch = pytest.importorskip("torch", reason="needs the 'hub' extra")
    transformers = pytest.importorskip("transformers", reason="needs the 'hub' extra")
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    def save(kind="bert", labels=("unbiased", "biased"), head="SequenceClassification", **config):
        tokens = ["<s>", "<pad>", "</s>", "<unk>", *WORDS]
        vocabulary = {token: index for index, token in enumerate(tokens)}
        backend = Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
        backend.pre_tokenizer = pre_tokenizers.Whitespace()
        backend.post_processor = processors.TemplateProcessing(
            single="$A </s>" if kind in ("mt5", "marian") else "<s> $A </s>",
            special_tokens=[("<s>", 0), ("</s>", 2)],
        )
        special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)

        if kind == "mt5":
            shape = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
            shape["decoder_start_token_id"] = 1
        elif kind == "marian":
            sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 16}
            shape = {
                f"{side}_{key}": sizes[key] for side in ("encoder", "decoder") for key in sizes
            }
            shape |= {"d_model": 16, "decoder_start_token_id": 1, "max_position_embeddings": 40}
            shape |= {"init_std": 0.5, "forced_eos_token_id": 2}
        else:
            shape = {**SIZES, "intermediate_size": 16, "max_position_embeddings": 34}
            shape["initializer_range"] = 0.5
        settings = transformers.AutoConfig.for_model(
            kind,
            **{"vocab_size": len(tokens), "pad_token_id": 1, "eos_token_id": 2, **shape, **config},
            id2label=dict(enumerate(labels)),
        )
        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp(kind)
        getattr(transformers, f"AutoModelFor{head}").from_config(settings).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return save
