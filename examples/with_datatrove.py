"""python examples/with_datatrove.py IN OUT: filter a folder of JSON Lines. Needs `datatrove`."""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter

from bipol_metric.integrations.datatrove_filter import BipolFilter

if __name__ == "__main__":
    source, out = sys.argv[1:]
    steps = [
        JsonlReader(source),
        BipolFilter(JsonlWriter(f"{out}/dropped"), model="fast", detect="prejudice"),
        JsonlWriter(f"{out}/kept"),
    ]
    LocalPipelineExecutor(steps, logging_dir=f"{out}/logs").run()
