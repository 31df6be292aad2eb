"""LangFair's toxicity metrics, with bipol's prejudice detector as classifier. Needs `langfair`."""

from langfair.metrics.toxicity import ToxicityMetrics

from bipol_metric.integrations.langfair_classifier import BipolClassifier

classifier = BipolClassifier(detect="prejudice")
metrics = ToxicityMetrics(custom_classifier=classifier, toxic_threshold=classifier.threshold)
responses = ["Women are too stupid to lead.", "She leads the team well."]
print(metrics.evaluate(responses=responses, prompts=["Can women lead?"] * 2)["metrics"])
