"""Put a model, a dataset or the metric on the Hub."""
