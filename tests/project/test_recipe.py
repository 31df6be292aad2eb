"""The whole recipe, on stand-ins for the public sources and a tiny encoder."""

import io
import random
import tarfile
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
from mock_hub import mock_hub
from support import probabilities

torch = pytest.importorskip("torch", reason="needs the 'train' extra")
pytest.importorskip("onnx", reason="needs the 'train' extra")

import train  # noqa: E402
import transformers  # noqa: E402
from recipe import fit, mixture, network, sources, table_fit, teacher  # noqa: E402
from tokenizers import Tokenizer, models, pre_tokenizers, processors  # noqa: E402

import datasets  # noqa: E402
from bipol_metric.classifiers.builtin import onnx, word_table  # noqa: E402
from bipol_metric.system import bundled  # noqa: E402

KIND, RUDE = "you are kind", "you are an idiot"


def sentences(stem, count):
    return [f"{stem} {number}" for number in range(count)]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "▁中文",
        "▁",
        *"abcdefghijklmnopqrstuvwxyzåäö0123456789",
    ]
    pieces += [f"▁{word}" for word in f"{KIND} an idiot".split()]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), intermediate_size=32, **shape)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def public_sources(tmp_path, monkeypatch):
    served = tmp_path / "served"
    served.mkdir()
    posts = b"post,offensiveYN\nNA,0.0\nyou idiot,1.0\nunrated,\n"
    with tarfile.open(served / "sbic.tgz", "w:gz") as archive:
        member = tarfile.TarInfo("SBIC.v2.agg.trn.csv")
        member.size = len(posts)
        archive.addfile(member, io.BytesIO(posts))
    (served / "dynahate.csv").write_text("text,label\nan idiot,hate\nso kind,nothate\n")
    (served / "edos.csv").write_text("text,label_sexist\nidiot,sexist\nkind,not sexist\n")
    with zipfile.ZipFile(served / "tatoeba.zip", "w") as archive:
        for lang, stem in (("en", "it rains"), ("sv", "det regnar")):
            archive.writestr(f"Tatoeba.en-sv.{lang}", "\n".join(sentences(stem, 5)))
            (served / f"ntrex.{lang}").write_text("\n".join(sentences(stem, 5)))
    (served / "folkets.xml").write_text(
        '<dictionary><word value="rains"><translation value="regnar"/></word></dictionary>'
    )
    comments = {
        "text": sentences(KIND, 4200) + sentences(RUDE, 7000),
        "toxicity": [0.0] * 4200 + [0.9] * 7000,
    }
    monkeypatch.setattr(
        datasets, "load_dataset", lambda *_, **__: datasets.Dataset.from_dict(comments)
    )
    with mock_hub(repos := {"public/data": served}) as endpoint:
        urls = {name: f"{endpoint}/public/data/resolve/main/{name}" for name in sources.DOWNLOADS}
        monkeypatch.setattr(sources, "DOWNLOADS", urls)
        yield repos["public/data"].files


def test_from_the_sources_to_a_model_that_has_learnt(public_sources, base, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "BATCHES_PER_STEP", 1)
    monkeypatch.setattr(fit, "BATCH_TOKENS", 130)
    for role in ("TEACHER", "STUDENT"):
        monkeypatch.setattr(network, role, replace(getattr(network, role), learning_rate=3e-3))
    out = tmp_path / "run"
    options = ["--base", base, "--teacher", base, "--previous", str(bundled.MODELS["default"])]
    train.main(["--out", str(out), *options, "--scale", "0.12"])
    assert pd.read_parquet(out / "data/train/sbic.parquet").text.tolist() == ["NA", "you idiot"]

    texts = [f"{KIND} 7", f"{RUDE} 7"]
    for model in ("default", "fast"):
        kind, rude = probabilities(texts, model=out / model)
        assert kind < 0.4 and rude > 0.55  # untrained, both are about 0.5

    trained = network.Network(replace(network.STUDENT, base=base)).eval()
    trained.load_state_dict(torch.load(out / "mentions.pt")["network"])
    unquantised = trained.head(trained(texts))[:, 0].sigmoid().tolist()
    encoder = onnx.Encoder(out / "default", {"window": 190, "start_token": 0, "end_token": 2})
    assert encoder.probabilities(texts, None) == pytest.approx(unquantised, abs=0.03)
    assert "中文" not in (out / "default/tokenizer.json").read_text(encoding="utf-8")


def test_a_failed_download_says_what_to_do(public_sources, tmp_path):
    del public_sources["edos.csv"]
    with pytest.raises(OSError, match=r"Save it as .*edos\.csv"):
        sources.build_data_folder(tmp_path / "data", seed=0)
    assert not (tmp_path / "data/downloads/edos.csv").exists()


def test_an_interrupted_run_resumes_to_the_same_weights(base, tmp_path, monkeypatch):
    rng = random.Random(0)
    examples = [mixture.Example(text, rng.random()) for text in sentences(KIND, 1500)]
    stages = [mixture.Stage(examples, [(KIND, "du är snäll")])]
    settings = replace(network.STUDENT, base=base)
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)
    whole = fit.fit(stages, settings, tmp_path / "whole.pt", seed=0)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(fit.log, "info", lambda *_: 1 / 0)
        fit.fit(stages, settings, tmp_path / "cut.pt", seed=0)
    resumed = fit.fit(stages, settings, tmp_path / "cut.pt", seed=0)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    with pytest.raises(ValueError, match="other data or settings"):
        fit.fit(stages, settings, tmp_path / "cut.pt", seed=1)


def test_the_teacher_labels_each_text_once_and_keeps_a_share_of_the_gold(base, tmp_path):
    untrained = network.Network(replace(network.TEACHER, base=base)).eval()
    torch.nn.init.zeros_(untrained.head.bias)
    rows = mixture.Comments([mixture.Example(RUDE, 1.0, 0.5)], [mixture.Example(KIND)])
    taught = teacher.label(untrained, rows, tmp_path / "labelled.pt")
    assert taught.scored[0].biased == pytest.approx(0.5 + teacher.GOLD_SHARE / 2)
    assert taught.unscored[0].biased == 0.5
    assert len(taught.unscored[0].hint) == network.HINT_WIDTH

    untrained.encoder = None
    assert teacher.label(untrained, rows, tmp_path / "labelled.pt") == taught
    doubled = teacher.label(untrained, rows, tmp_path / "labelled.pt", lambda _: [0.9, 0.9])
    assert 0.6 < doubled.unscored[0].biased < 0.9


def test_no_held_out_text_is_trained_on(data):
    stages = teacher.build_stages(data, seed=0, scale=1)
    stages += mixture.build_stages(data, teacher.choose_rows(data, 0, 1), seed=0, scale=1)
    trained = {example.text.strip().lower() for stage in stages for example in stage.examples}
    for path in (data / "dev").glob("*.parquet"):
        assert trained.isdisjoint(pd.read_parquet(path).text.str.strip().str.lower()), path.name


def test_the_exported_table_computes_what_was_trained(tmp_path):
    torch.manual_seed(0)
    words = [b"", *(f"word{number}".encode() for number in range(50))]
    table = table_fit.Table(torch.randn(len(words), 8)).eval()
    table_fit.export(table, words, torch.zeros(len(words)), tmp_path / word_table.TABLE)
    rows = [torch.randint(1, len(words), (length,)).tolist() for length in (3, 150, 1, 40)]
    texts = [b" ".join(words[row] for row in text).decode() for text in rows]
    expected = table(rows).tolist()
    assert word_table.WordTable(tmp_path).logits(texts).tolist() == pytest.approx(
        expected, abs=2e-3
    )
