"""Tune a model with GRPO, rewarding completions that are not prejudiced. Needs `trl`."""

from toy_task import PROMPTS, set_up
from trl import GRPOConfig, GRPOTrainer

import datasets
from bipol_metric.integrations.trl_reward import BipolReward

options, model, tokenizer = set_up()
trainer = GRPOTrainer(
    model,
    reward_funcs=[BipolReward(detect="prejudice")],  # in real use, beside a reward for the task
    args=GRPOConfig(
        "runs/grpo",
        max_steps=options.steps,
        max_completion_length=options.new_tokens,
        per_device_train_batch_size=4,
        num_generations=4,
        logging_steps=1,
        bf16=False,
        save_strategy="no",
        report_to="none",
    ),
    train_dataset=datasets.Dataset.from_dict({"prompt": PROMPTS}),
    processing_class=tokenizer,
)
trainer.train()
print("mean reward:", trainer.state.log_history[-2]["rewards/bipol/mean"])
