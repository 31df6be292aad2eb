"""The whole recipe, on stand-ins for the public sources and a tiny encoder."""

import io
import itertools
import json
import random
import tarfile
import zipfile
from functools import partial

import pandas as pd
import pytest
from mock_hub import mock_hub

torch = pytest.importorskip("torch", reason="needs the 'train' extra")
pytest.importorskip("onnx", reason="needs the 'train' extra")

import train  # noqa: E402
import transformers  # noqa: E402
from recipe import (  # noqa: E402
    fit,
    groups,
    held_out,
    int8,
    mixture,
    network,
    sources,
    steadying,
    steps,
    table_fit,
    table_rows,
    table_words,
    variations,
)
from recipe.examples import Example, Stage  # noqa: E402
from recipe.folder import DataFolder, letters  # noqa: E402
from tokenizers import Tokenizer, models, pre_tokenizers, processors  # noqa: E402

import datasets  # noqa: E402
from bipol_metric import predict  # noqa: E402
from bipol_metric.classifiers.builtin.encoder import Encoder  # noqa: E402
from bipol_metric.classifiers.builtin.word_table import WordTable  # noqa: E402
from bipol_metric.system import bundled  # noqa: E402

KIND, RUDE, HATEFUL = "you are kind", "you are an idiot", "women are vermin"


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
    pieces += [f"▁{word}" for word in f"{KIND} an idiot women vermin".split()]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>")
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 32, "num_hidden_layers": 6, "num_attention_heads": 2}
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
    rated = [f"{text},hate" for text in sentences(HATEFUL, 600)]
    rated += [f"{text},nothate" for text in sentences(KIND, 300) + sentences(RUDE, 300)]
    (served / "dynahate.csv").write_text("\n".join(["text,label", *rated]))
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


def tiny_network(base):
    return network.Network(network.Settings(base, revision=None), len(groups.NAMES))


def test_from_the_sources_to_models_that_have_learnt(public_sources, base, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, "BATCHES_PER_HALF", 1)
    monkeypatch.setattr(train, "Settings", partial(network.Settings, learning_rate=2e-3))
    monkeypatch.setattr(table_words, "MAX_WORDS", 3000)
    monkeypatch.setattr(table_fit, "BATCH_ROWS", 64)
    out = tmp_path / "run"
    train.main(["--out", str(out), "--base", base, "--scale", "0.03"])
    assert pd.read_parquet(out / "data/train/sbic.parquet").text.tolist() == ["NA", "you idiot"]

    texts = [f"{stem} 7" for stem in (KIND, RUDE, HATEFUL)]
    for model in ("default", "fast"):
        rows = predict(texts, model=out / model)
        assert [row["flagged"] for row in rows] == [False, True, True]
        rows = predict(texts, model=out / model, detect="prejudice")
        assert [row["targets"] for row in rows] == [None, None, ["gender"]]

    trained = tiny_network(base)
    last = max(out.glob("encoder-*.pt"), key=lambda path: path.stat().st_mtime_ns)
    trained.load_state_dict(torch.load(last)["network"], strict=False)
    shape = json.loads((out / "default/bipol_model.json").read_bytes())["parts"]["encoder"]
    prompts = ["", KIND, RUDE]
    [exact] = trained([trained.tokenise(list(zip(texts, ["sv"] * 3, prompts, strict=True)))], 1)
    for to_the_top, logits in ((False, exact.mab[:, 0]), (True, exact.prejudice)):
        exported = Encoder(out / "default", shape, "sv", to_the_top).judge(texts, prompts, 1)
        assert exported.logits.tolist() == pytest.approx(logits.tolist(), abs=0.25)
    assert "中文" not in (out / "default/tokenizer.json").read_text(encoding="utf-8")


def test_a_failed_download_says_what_to_do(public_sources, tmp_path):
    del public_sources["edos.csv"]
    with pytest.raises(OSError, match=r"Save it as .*edos\.csv"):
        sources.build_data_folder(tmp_path / "data", seed=0)
    assert not (tmp_path / "data/downloads/edos.csv").exists()


def test_a_run_resumes_to_the_same_weights_and_only_from_the_same_inputs(
    base, tmp_path, monkeypatch
):
    rng = random.Random(0)
    examples = [Example(text, prejudice=rng.random()) for text in sentences(KIND, 1500)]
    stage = Stage(examples, (1.0, 0.0))
    monkeypatch.setattr(fit, "CHECKPOINT_STEPS", 2)

    def run(folder, stage):
        (tmp_path / folder).mkdir(exist_ok=True)
        trained = tiny_network(base)
        fit.fit(trained, stage, fit.starting_key(trained), tmp_path / folder, seed=0)
        return trained.state_dict()

    whole = run("whole", stage)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(fit.log, "info", lambda message, *_: 1 / ("loss" not in message))
        run("cut", stage)
    assert torch.load(next((tmp_path / "cut").iterdir()))["done"] == 2
    torch.testing.assert_close(run("cut", stage), whole)

    relabelled = Stage([Example(examples[0].text, prejudice=1.0), *examples[1:]], stage.rates)
    assert not torch.equal(run("cut", relabelled)["roles.weight"], whole["roles.weight"])


def test_batches_that_run_together_get_what_each_gets_alone(base):
    torch.manual_seed(0)
    model = tiny_network(base)
    for parameter in model.new_parameters():
        torch.nn.init.normal_(parameter)
    texts = [[KIND, f"{RUDE} {HATEFUL}"], [HATEFUL], [RUDE, "kind", KIND]]
    batches = [model.tokenise([(text, "en", "") for text in batch]) for batch in texts]
    together = model(batches, to_the_top=2)
    for batch, outputs, to_the_top in zip(batches, together, (1, 1, 0), strict=True):
        torch.testing.assert_close(outputs, model([batch], to_the_top)[0], atol=1e-4, rtol=1e-4)
    assert together[2].prejudice is None


@pytest.mark.parametrize("seed", range(8))
def test_a_swap_moves_the_target_only_with_the_attacked_group(seed):
    muslims = tuple(groups.named(["religious_muslim"]))
    text = "Canadians at the White House agree that Muslims are a menace"
    twin = variations.with_other_group(Example(text, attacked=muslims), random.Random(seed))
    assert twin.text != text and "White House" in twin.text
    if "Canadians at" in twin.text:
        assert set(twin.attacked) <= groups.mentioned(twin.text.split(" that ")[1], "en")
    else:
        assert twin.attacked == muslims


@pytest.mark.parametrize("lang", ["en", "sv"])
def test_of_two_groups_only_the_attacked_one_is_the_target(lang):
    for row in variations.with_two_groups(lang, ["{other} | {attacked}"] * 50, random.Random(0)):
        other, attacked = row.text.split(" | ")
        filed = {many: found for many, _, found in variations.group_names(lang)}
        assert set(row.attacked) == filed[attacked] and not filed[attacked] & filed[other]


def test_integer_products_follow_the_exact_ones():
    torch.manual_seed(0)
    layer, rows = int8.Linear(torch.nn.Linear(64, 32)), torch.randn(1, 40, 64, requires_grad=True)
    direction = torch.randn(1, 40, 32)

    def output_and_gradients():
        output = layer(rows)
        return output, *torch.autograd.grad(output, [rows, layer.weight, layer.bias], direction)

    exact = output_and_gradients()
    with torch.compiler.set_stance("force_eager"):
        layer.round_weights()
        rounded = output_and_gradients()
    assert not torch.equal(rounded[0], exact[0])
    for ours, wanted in zip(rounded, exact, strict=True):
        assert (ours - wanted).norm() < 0.03 * wanted.norm()


def test_neither_the_encoder_nor_the_tables_see_a_held_out_text(data, tmp_path):
    """Dev texts are slipped into a small copy of each table, so that a leak has to show."""
    held = [text for path in data.glob("dev/*.parquet") for text in pd.read_parquet(path).text]
    bait = [text.upper() for text in held if 40 < len(text) < 90][::50]
    for path in data.glob("*/*.parquet"):
        rows = pd.read_parquet(path)
        if path.parent.name != "dev":
            rows = rows.sample(min(len(rows), 12 if "docs" in path.name else 300), random_state=0)
            for column in {"text", "en", "sv"} & set(rows):
                rows[column] = [*bait, *rows[column][len(bait) :]][: len(rows)]
        (tmp_path / path.parent.name).mkdir(exist_ok=True)
        rows.to_parquet(tmp_path / path.parent.name / path.name)
    folder = DataFolder(tmp_path, tmp_path)
    stages = [mixture.first_stage(folder, 0, 1), mixture.later_stage(folder, 0, 1, turn=2)]
    stages += [mixture.closing_stage(folder, 0, 1, stages[1:]), steadying.stage(folder, 0, 0.3)]
    rows = [
        row for stage in stages for example in stage.examples for row in (example, example.twin)
    ]
    draw = mixture.Draw(folder, 0, 1, turn=0)
    rows += table_rows.comment_rows(draw) + table_rows.prejudice_rows(draw)
    rows += table_rows.mab_rows(draw, teacher=lambda texts: [0.5] * len(texts))
    trained = {letters(row.text) for row in rows if row}
    assert len(trained) > 10_000
    # A single word, such as a model-written "Amen", may recur by chance.
    assert [text for text in trained & set(map(letters, held)) if len(text) > 8] == []


def test_no_row_is_both_chosen_on_and_reported(data):
    folder = DataFolder(data)
    for detect, lang in itertools.product(("mab", "prejudice"), ("en", "sv")):
        halves = (held_out.labelled(folder, detect, lang, half) for half in ("tune", "report"))
        for tune, report in zip(*halves, strict=True):
            assert set(tune.rows.index).isdisjoint(report.rows.index)
            assert 0.6 < len(tune.rows) / len(report.rows) < 1.6


def test_the_targets_are_the_lexicons_groups():
    assert sorted(path.stem for path in (bundled.LEXICA / "en").glob("*.txt")) == groups.NAMES


def test_the_exported_table_computes_what_was_trained():
    torch.manual_seed(0)
    words = [b"", *(f"word{number}".encode() for number in range(50))]
    table = table_fit.Table(torch.randn(len(words), 8), groups=3).eval()
    vocabulary = table_words.Words(words, [False] * len(words), shared=[])
    exported = WordTable(table_fit.arrays_of(table, vocabulary, torch.zeros(len(words))))
    rows = [torch.randint(1, len(words), (length,)).tolist() for length in (3, 150, 1, 40)]
    reading = exported.read([b" ".join(words[row] for row in text).decode() for text in rows])
    assert exported.outputs(reading.hidden) == pytest.approx(table(rows).detach().numpy(), abs=3e-3)
