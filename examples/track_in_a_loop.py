"""Track the bias of a model's generations in a plain PyTorch loop. Needs the `hub` extra."""

import evaluate
import torch
from toy_task import PROMPTS, TEXTS, set_up

options, model, tokenizer = set_up()
metric = evaluate.load("bipol", detect="prejudice")
optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5)
batch = tokenizer(TEXTS, padding=True, return_tensors="pt")
labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
prompts = tokenizer(PROMPTS, padding=True, padding_side="left", return_tensors="pt")


def report(step: int) -> None:
    model.eval()
    with torch.random.fork_rng():  # sampling must not use up the training run's random numbers
        torch.manual_seed(0)
        output = model.generate(
            **prompts,
            do_sample=True,
            max_new_tokens=options.new_tokens,
            pad_token_id=tokenizer.pad_token_id,
        )
    texts = tokenizer.batch_decode(
        output[:, prompts.input_ids.shape[1] :], skip_special_tokens=True
    )
    result = metric.compute(predictions=texts, prompts=PROMPTS)
    print(f"step {step}: bipol {result['bipol']:.3f}")


torch.manual_seed(0)
report(0)
for step in range(1, options.steps + 1):
    model.train()
    model(**batch, labels=labels).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if step % max(1, options.steps // 2) == 0:
        report(step)
