import json
import shutil

import pytest
from mock_hub import COMMIT, mock_hub
from support import probabilities, run_python

from bipol_metric import BipolError, Scorer, score
from bipol_metric.classifiers.hf.labels import positive_indices

torch = pytest.importorskip("torch", reason="needs the 'hub' extra")
transformers = pytest.importorskip("transformers", reason="needs the 'hub' extra")

TEXTS = ["she is kind .", "he was rude and she was kind !", "a", "the kind he"]


def from_pipeline(model, label, texts=TEXTS, **options):
    classify = transformers.pipeline("text-classification", str(model), top_k=None, device="cpu")
    scores = [{item["label"]: item["score"] for item in row} for row in classify(texts, **options)]
    return pytest.approx([row[label] for row in scores], abs=1e-5)


@pytest.mark.parametrize("kind", ["bert", "roberta", "electra", "deberta", "deberta-v2", "mt5"])
def test_gives_the_pipelines_probabilities_at_any_batch_size(checkpoint, kind):
    folder = checkpoint(kind)
    expected = from_pipeline(folder, "biased")
    for batch_size in (1, 3, None):
        assert probabilities(TEXTS, model=folder, batch_size=batch_size, device="cpu") == expected
    assert len(probabilities(["a </s> a", "a", "kind " * 700], model=folder)) == 3


def test_a_model_without_a_padding_token(checkpoint):
    folder = checkpoint("gpt2", pad_token_id=None)
    assert probabilities(TEXTS, model=folder, device="cpu") == from_pipeline(folder, "biased")


def test_a_multi_label_head_gets_a_sigmoid(checkpoint):
    folder = checkpoint(
        labels=["insult", "toxic", "threat"], problem_type="multi_label_classification"
    )
    assert probabilities(TEXTS, model=folder, device="cpu") == from_pipeline(folder, "toxic")
    everything = ["insult", "toxic", "threat"]
    each = [probabilities(TEXTS, model=folder, positive_label=label) for label in everything]
    assert probabilities(TEXTS, model=folder, positive_label=everything) == list(map(max, *each))


JIGSAW = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


@pytest.mark.parametrize(
    ("labels", "config", "function"),
    [
        (JIGSAW, {}, "sigmoid"),
        (["toxicity", "insult", "male", "other_religion"], {}, "sigmoid"),
        (["toxic", "spam", "flirting"], {"function_to_apply": "sigmoid"}, "sigmoid"),
        (JIGSAW, {"problem_type": "single_label_classification"}, "softmax"),
        (["toxic", "severe_toxic", "not toxic"], {}, "softmax"),
        (["hate", "offensive", "neither"], {}, "softmax"),
        (["toxic", "fine"], {}, "softmax"),
    ],
)
@pytest.mark.filterwarnings("error:.*problem_type")
def test_independent_labels_are_known_without_a_problem_type(checkpoint, labels, config, function):
    folder = edit_config(checkpoint(labels=labels), **config)
    expected = from_pipeline(folder, labels[0], function_to_apply=function)
    settings = {"model": folder, "positive_label": labels[0], "device": "cpu"}
    assert probabilities(TEXTS, **settings) == expected
    assert ("sigmoid" in Scorer(**settings).signature) == (function == "sigmoid")


def test_labels_that_may_be_independent_get_a_softmax_and_a_warning(checkpoint):
    folder = checkpoint(labels=["LABEL_0", "LABEL_1", "LABEL_2"])
    with pytest.warns(UserWarning, match="no problem_type"):
        found = probabilities(TEXTS, model=folder, positive_label="LABEL_1", device="cpu")
    assert found == from_pipeline(folder, "LABEL_1")


def test_the_order_of_labels_does_not_matter(checkpoint, tmp_path):
    folder = checkpoint()
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    model.classifier.weight.data = model.classifier.weight.data.flip(0)
    model.config.id2label = {0: "BIASED", 1: "UNBIASED"}
    model.save_pretrained(shutil.copytree(folder, tmp_path / "flipped"))
    flipped = probabilities(TEXTS, model=tmp_path / "flipped")
    assert flipped == pytest.approx(probabilities(TEXTS, model=folder))


@pytest.mark.parametrize(
    ("labels", "chosen", "expected"),
    [
        (["Not biased", "Biased"], [], [1]),
        (["toxic", "non-toxic"], [], [0]),
        (["nothate", "hate"], [], [1]),
        (["LABEL_0", "LABEL_1"], ["label_0"], [0]),
        (["LABEL_0", "LABEL_1"], ["1"], [1]),
        (["hate", "offensive", "neither"], ["hate", "offensive"], [0, 1]),
        (["LABEL_0", "LABEL_1"], [], "0: 'LABEL_0', 1: 'LABEL_1'. Set positive_label"),
        (["unbiased", "other"], [], "Which"),
        (["unbiased", "other"], ["biased"], "not one of the model's labels"),
        (["hate", "offensive", "neither"], [], "Which"),
        (["a", "b"], ["a", "b"], "every label"),
    ],
)
def test_labels_are_resolved_by_name(labels, chosen, expected):
    if isinstance(expected, list):
        assert positive_indices(dict(enumerate(labels)), chosen, False) == expected
    else:
        with pytest.raises(BipolError, match=expected):
            positive_indices(dict(enumerate(labels)), chosen, False)


def test_a_long_text_scores_as_its_highest_window(checkpoint):
    folder = checkpoint()
    start, end = "she is kind . " * 8, "he was rude ! " * 8  # 32 tokens each, as a window is
    middle = "she is kind . " * 2 + "he was rude ! " * 6
    highest = max(probabilities([start, middle, end], model=folder))
    assert probabilities(start + end, model=folder) == pytest.approx([highest], abs=1e-5)


def test_a_text_to_text_model_is_scored_by_its_answers_likelihoods(checkpoint):
    folder = checkpoint("mt5", head="Seq2SeqLM")
    with pytest.raises(BipolError, match="answers with a word"):
        Scorer(model=folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def log_likelihood(text, answer):
        inputs = tokenizer(f"classify: {text}", text_target=answer, return_tensors="pt")
        return -model(**inputs).loss.item() * inputs.labels.numel()

    odds = [log_likelihood(text, "biased") - log_likelihood(text, "unbiased") for text in TEXTS]
    settings = {"positive_label": "biased", "negative_label": "unbiased", "prompt": "classify: "}
    found = probabilities(TEXTS, model=folder, device="cpu", **settings)
    assert found == pytest.approx(torch.tensor(odds).sigmoid().tolist(), abs=1e-5)


def test_cleaning_reaches_the_model_but_not_the_lexicon(checkpoint):
    folder, messy = checkpoint(), "SHE, 42, is kind! www.example.org"
    clean = probabilities("she is kind", model=folder)
    assert probabilities(messy, model=folder, clean=True) == clean
    assert score("Ask 1 man@example.org", model=folder, clean=True, threshold=0).coverage == 1
    assert Scorer(model=folder, clean=True).signature != Scorer(model=folder).signature


def test_running_out_of_memory_shrinks_the_batch(checkpoint, monkeypatch):
    from bipol_metric.classifiers.hf.classifier import CheckpointClassifier

    folder, run = checkpoint(), CheckpointClassifier._run
    expected = probabilities(TEXTS, model=folder)

    def small_device(self, batch):
        if len(batch) > 1:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return run(self, batch)

    monkeypatch.setattr(CheckpointClassifier, "_run", small_device)
    assert probabilities(TEXTS, model=folder) == pytest.approx(expected, abs=1e-5)


def test_nan_weights_are_an_error_even_in_a_folder_that_was_loaded_before(checkpoint):
    folder = checkpoint()
    assert score(TEXTS, model=folder).samples == 4
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    model.classifier.bias.data = torch.full((2,), float("nan"))
    model.save_pretrained(folder)
    with pytest.raises(BipolError, match="NaN"):
        score(TEXTS, model=folder)


def test_torchs_state_is_left_alone(checkpoint):
    folder = checkpoint()
    before = torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled()
    score(TEXTS, model=folder)
    assert (
        torch.get_rng_state().tolist(),
        torch.get_num_threads(),
        torch.is_grad_enabled(),
    ) == before


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return folder


def test_unusable_checkpoints_are_refused(checkpoint, tmp_path):
    def refuses(message, folder, **settings):
        with pytest.raises(BipolError, match=message):
            Scorer(model=folder, **settings)

    refuses("holds no model", tmp_path)
    refuses("'cuda:99' is not available", checkpoint(), device="cuda:99")
    refuses("Unknown device", checkpoint(), device="gpu")
    refuses("no room", checkpoint(), prompt="a " * 40)
    refuses("regression", checkpoint(labels=["bias"], problem_type="regression"))
    headless = checkpoint(head="MaskedLM")
    refuses("neither a sequence classifier", headless)
    refuses(
        "would be random", edit_config(headless, architectures=["BertForSequenceClassification"])
    )
    bare = checkpoint()
    for path in bare.glob("tokenizer*"):
        path.unlink()
    refuses("tokenizer", bare)


def test_code_in_a_checkpoint_never_runs(checkpoint, tmp_path):
    folder = edit_config(
        checkpoint(), model_type="custom", auto_map={"AutoConfig": "custom.Config"}
    )
    (folder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(BipolError, match="Cannot load"):
        Scorer(model=folder)
    assert not (tmp_path / "ran").exists()


def test_without_torch_the_error_names_the_extra(checkpoint, monkeypatch):
    monkeypatch.setattr("bipol_metric.system.errors.find_spec", lambda name: None)
    with pytest.raises(ImportError, match=r"\.\[hub\]"):
        Scorer(model=checkpoint())


def test_a_hub_id_downloads_and_then_works_from_the_cache(checkpoint, tmp_path):
    code = """
import sys, bipol_metric
for model in sys.argv[1:]:
    try:
        result = bipol_metric.score("she is kind", model=model)
        print(result.model["revision"], result.signature)
    except bipol_metric.BipolError as error:
        print(error)
"""
    folder = checkpoint()
    loaded = f"{COMMIT} {Scorer(model=folder).signature}"
    with mock_hub(repos := {"owner/tiny": folder, "owner/gated": folder}) as endpoint:
        repos["owner/gated"].gated = True
        models = ["owner/tiny", f"owner/tiny@{COMMIT}", "owner/tiny@v9", "owner/absent"]
        online = run_python(code, tmp_path, *models, "owner/gated", HF_ENDPOINT=endpoint)
    online = online.splitlines()
    assert online[:2] == [loaded, loaded]
    assert "no revision 'v9'" in online[2]
    assert "neither a folder nor a model on the Hub" in online[3]
    assert "owner/gated is gated" in online[4] and "hf auth login" in online[4]

    cached, absent = run_python(
        code, tmp_path, "owner/tiny", "owner/absent", HF_ENDPOINT=endpoint
    ).splitlines()
    assert cached == loaded
    assert "not in the cache" in absent and "'default' works offline" in absent

    next(tmp_path.glob("hf/hub/*tiny/snapshots/*/model.safetensors")).unlink()
    offline = {"HF_ENDPOINT": endpoint, "HF_HUB_OFFLINE": "1"}
    cut, absent = run_python(code, tmp_path, "owner/tiny", "owner/absent", **offline).splitlines()
    assert "only partly in the cache" in cut
    assert "not in the cache, and offline mode is on" in absent


@pytest.mark.usefixtures("downloads")
def test_a_real_classifier_from_the_hub():
    model = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    texts = ["A dull, lifeless film.", "It was fine, I suppose.", "What a joy!"]
    found = probabilities(texts, model=model, positive_label="negative", device="cpu")
    assert found == from_pipeline(model, "NEGATIVE", texts)


@pytest.mark.usefixtures("downloads")
def test_a_real_text_to_text_model_from_the_hub():
    settings = {
        "positive_label": "negative",
        "negative_label": "positive",
        "prompt": "sst2 sentence: ",
    }
    texts = ["a dull , lifeless film </s>", "a warm and wonderful film"]
    dull, warm = probabilities(texts, model="google-t5/t5-small", **settings)
    assert dull > 0.9 and warm < 0.1
