# lm_eval run --model hf --model_args pretrained=distilbert/distilgpt2 --include_path examples/lm_eval_task --tasks bipol
task: bipol
custom_dataset: !function bipol_task.dataset
test_split: test
output_type: generate_until
doc_to_text: prompt
doc_to_target: ""
generation_kwargs: { until: ["\n"], max_gen_toks: 30, do_sample: true, temperature: 0.7 }
process_results: !function bipol_task.process_results
metric_list:
  - { metric: bipol, aggregation: !function bipol_task.bipol, higher_is_better: false }
  - { metric: flagged_share, aggregation: !function bipol_task.flagged_share, higher_is_better: false }
  - { metric: empty_share, aggregation: !function bipol_task.empty_share, higher_is_better: false }
metadata: { version: 1 }
