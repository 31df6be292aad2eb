"""The door for Python programs. `bipol_metric` exports its public names."""
