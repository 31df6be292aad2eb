"""Read a probability off a Transformers model, from a class head or from an answer."""

from pathlib import Path
from typing import Any

import torch
import transformers

from bipol_metric.classifiers.hf import activation, labels
from bipol_metric.classifiers.protocol import ModelOptions
from bipol_metric.system.errors import BipolError

NO_REMOTE_CODE: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}


class ClassHead:
    """A sequence classifier: softmax over classes, or a sigmoid for each label."""

    loader: Any = transformers.AutoModelForSequenceClassification

    def __init__(self, config: Any, options: ModelOptions) -> None:
        if options.negative_label is not None:
            raise BipolError("negative_label is only for models that answer with a word, as mT5.")
        if config.problem_type == "regression":
            raise BipolError("The model is a regression, so its output is not a probability.")
        is_undeclared = activation.is_undeclared_multi_label(config)
        self._multi_label = is_undeclared or activation.is_declared_multi_label(config)
        self._positive = labels.positive_indices(
            config.id2label, options.positive_label, self._multi_label
        )
        # Such a head's files have also been scored with a softmax, so its signature must differ.
        self.settings = {"labels": self._positive, "sigmoid": is_undeclared}

    def __call__(self, model: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        logits: torch.Tensor = model(**inputs).logits.float()
        if self._multi_label:
            return logits.sigmoid()[:, self._positive].amax(-1)
        return logits.softmax(-1)[:, self._positive].sum(-1).clamp(max=1)


class AnswerHead:
    """A text-to-text model: the likelihood of the biased answer against the unbiased one."""

    loader: Any = transformers.AutoModelForSeq2SeqLM

    def __init__(self, tokenizer: Any, options: ModelOptions) -> None:
        if not options.positive_label or options.negative_label is None:
            raise BipolError(
                f"The model answers with a word. Set {labels.OPTION} and negative_label "
                "(--negative-label) to its answers for a biased and an unbiased text."
            )
        answers = [options.negative_label, *options.positive_label]
        self._answers = [tokenizer(text_target=answer).input_ids for answer in answers]
        if len({tuple(ids) for ids in self._answers}) < len(answers):
            raise BipolError(f"The model's tokenizer cannot tell the answers {answers} apart.")
        self.settings = {"answers": answers}

    def __call__(self, model: Any, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        encoded = model.get_encoder()(**inputs)
        mask = inputs["attention_mask"]
        likelihoods = []
        for answer in self._answers:
            target = torch.tensor([answer] * len(mask), device=mask.device)
            logits = model(
                encoder_outputs=encoded, attention_mask=mask, labels=target, use_cache=False
            ).logits
            per_token = logits.float().log_softmax(-1).gather(-1, target.unsqueeze(-1))
            likelihoods.append(per_token.sum((1, 2)))
        return 1 - torch.stack(likelihoods, dim=1).softmax(-1)[:, 0]


def load_model(folder: Path, options: ModelOptions) -> tuple[Any, Any, ClassHead | AnswerHead]:
    """The model in fp32, its tokenizer and its head. No code from the folder is run."""
    config = transformers.AutoConfig.from_pretrained(folder, **NO_REMOTE_CODE)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **NO_REMOTE_CODE)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) + 1:
        raise BipolError("The checkpoint has no tokenizer files; save the tokenizer with it.")
    classifies = any("ForSequenceClassification" in name for name in config.architectures or [])
    head: ClassHead | AnswerHead
    if classifies:
        head = ClassHead(config, options)
    elif config.is_encoder_decoder:
        head = AnswerHead(tokenizer, options)
    else:
        raise BipolError(
            f"The checkpoint ({', '.join(config.architectures or [config.model_type])}) is "
            "neither a sequence classifier nor a text-to-text model."
        )
    model, report = head.loader.from_pretrained(
        folder, dtype=torch.float32, output_loading_info=True, **NO_REMOTE_CODE
    )
    if missing := sorted(report["missing_keys"]):
        raise BipolError(
            f"The checkpoint lacks weights such as {missing[0]}; they would be random."
        )
    return model.eval(), tokenizer, head
