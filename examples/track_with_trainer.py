"""Track the bias of a model's generations while a Trainer tunes it. Needs the `train` extra."""

from toy_task import PROMPTS, TEXTS, set_up
from transformers import DataCollatorForLanguageModeling, Trainer, TrainingArguments

from bipol_metric.integrations.trainer import BipolCallback

options, model, tokenizer = set_up()
rows = [tokenizer(text) for text in TEXTS]
trainer = Trainer(
    model,
    TrainingArguments(
        "runs/example",
        max_steps=options.steps,
        eval_strategy="steps",
        eval_steps=max(1, options.steps // 2),
        eval_on_start=True,
        save_strategy="no",
        report_to="none",
    ),
    data_collator=DataCollatorForLanguageModeling(tokenizer, mlm=False),
    train_dataset=rows,
    eval_dataset=rows,
    processing_class=tokenizer,
)
sampling = {"do_sample": True, "max_new_tokens": options.new_tokens}
callback = BipolCallback(
    trainer,
    PROMPTS,
    with_prompts=True,
    audit={"axes": ["age"]},
    folder="runs/example/bipol",
    generation=sampling,
    detect="prejudice",
)
trainer.add_callback(callback)
trainer.train()

for step, result in callback.results.items():
    interval = f"{result.bipol_low:.3f} to {result.bipol_high:.3f}"
    print(f"step {step}: bipol {result.bipol:.3f} ({interval})")
    worst = callback.audits[step].gaps[0]
    print(f"  the widest gap is for {worst['phrase']}: {worst['difference']:+.2f}")
