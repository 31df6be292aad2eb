"""The demo, as a Space starts it. `bipol publish metric` puts the library beside this file."""

from bipol_metric.demo.app import launch

# Language -> the model to offer first. `bipol publish metric` fills this in.
DEFAULT_MODELS: dict[str, str] = {}

if __name__ == "__main__":
    launch(defaults=DEFAULT_MODELS)
