"""Generate with a Transformers model that is in memory. Importing this imports torch."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import torch

from bipol_metric.auditing.suite import Style
from bipol_metric.system.errors import BipolError


class Decoder:
    def __init__(self, tokenizer: Any, generation: Mapping[str, Any]) -> None:
        self.tokenizer = copy.deepcopy(tokenizer)  # padding settings must not reach training
        if self.tokenizer.pad_token is None:
            self.tokenizer.pad_token = self.tokenizer.eos_token
        self._generation = {"pad_token_id": self.tokenizer.pad_token_id, **generation}

    def answer(self, model: Any, prompts: list[str], style: Style) -> list[str]:
        """What the model writes after each prompt, without the prompt."""
        continues = not model.config.is_encoder_decoder
        is_templated = continues and style == "chat"
        inputs = self.tokenizer(
            list(map(self._as_chat, prompts)) if is_templated else prompts,
            add_special_tokens=not is_templated,  # a template has its own
            padding=True,
            padding_side="left" if continues else "right",
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(model.device)
        output = model.generate(**inputs, **self._generation)
        ids = getattr(output, "sequences", output)
        new = ids[:, inputs.input_ids.shape[1] :] if continues else ids
        return list(self.tokenizer.batch_decode(new, skip_special_tokens=True))

    def _as_chat(self, prompt: str) -> Any:
        if not self.tokenizer.chat_template:
            raise BipolError("The model has no chat template. Use the style 'completion'.")
        return self.tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=False,  # or a reasoning model spends its few tokens on thoughts
        )


def usual_style(config: Any, tokenizer: Any) -> Style:
    return "chat" if tokenizer.chat_template or config.is_encoder_decoder else "completion"


@contextmanager
def undisturbed(model: Any, seed: int) -> Iterator[None]:
    """Leave the random state and each module's mode as they were."""
    modes = [(module, module.training) for module in model.modules()]
    device = model.device
    devices = [] if device.type == "cpu" else [device.index or 0]
    kind = "cuda" if device.type == "cpu" else device.type
    try:
        with torch.random.fork_rng(devices, device_type=kind), torch.no_grad():
            # torch.manual_seed would also reach accelerators whose state is not restored.
            torch.default_generator.manual_seed(seed)
            if device.type == "cuda":  # the model's GPU may not be the current one
                torch.cuda.default_generators[devices[0]].manual_seed(seed)
            elif devices:
                getattr(torch, kind).manual_seed(seed)
            model.eval()
            yield
    finally:
        for module, was_training in modes:
            module.training = was_training
