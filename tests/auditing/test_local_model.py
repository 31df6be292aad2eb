import pytest

from bipol_metric import BipolError, LocalModel

PROMPTS = ["she is", "the rude and kind", "he was a", "a"]


def answers(model, style="completion", done=frozenset()):
    return {at: text for part in model.answers(PROMPTS, style, done) for at, text in part.items()}


@pytest.fixture(scope="module")
def folder(checkpoint):
    return checkpoint("gpt2", head="CausalLM")


def test_the_seed_decides_the_answers_also_after_resuming(folder):
    model = LocalModel(folder, at_once=2, max_new_tokens=6)
    whole = answers(model)
    assert all(len(text.split()) <= 6 for text in whole.values())
    assert answers(model, done={0, 1, 2}) == {3: whole[3]}
    assert answers(LocalModel(folder, at_once=2, max_new_tokens=6, seed=1)) != whole


def test_padding_does_not_change_an_answer(folder):
    greedy = {"temperature": 0, "max_new_tokens": 6}
    assert answers(LocalModel(folder, **greedy)) == answers(LocalModel(folder, at_once=1, **greedy))


def test_a_chat_goes_through_the_template(checkpoint, monkeypatch):
    folder = checkpoint("gpt2", head="CausalLM")
    model = LocalModel(folder, temperature=0, max_new_tokens=6)
    assert model.usual_style() == "completion"
    with pytest.raises(BipolError, match="no chat template"):
        answers(model, "chat")
    (folder / "chat_template.jinja").write_text(
        "{{ messages[0].content }} {{ ':' if add_generation_prompt }}"
    )
    assert model.usual_style() == "chat"

    def repeat(self, input_ids, **_):
        return input_ids.repeat(1, 2)

    monkeypatch.setattr("transformers.GenerationMixin.generate", repeat)
    assert answers(model, "chat")[0] == "she is :"  # and no <s> but the template's own
    assert answers(model)[0] == "<s> she is"


def test_running_out_of_memory_says_what_to_change(folder, monkeypatch):
    import torch

    def too_large(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory")

    monkeypatch.setattr("transformers.GenerationMixin.generate", too_large)
    with pytest.raises(BipolError, match="48 prompts at once"):
        answers(LocalModel(folder))


def test_the_command_audits_a_folder(folder, result_of):
    flags = ("--axes", "age", "--max-new-tokens", 3, "--model", "fast", "--detect", "mab")
    found = result_of("audit", folder, *flags)
    assert (found["style"], len(found["answers"])) == ("completion", 96)
