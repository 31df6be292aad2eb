"""Hub cards, generated from what was really made."""

from pathlib import Path
from typing import Any

from bipol_metric.mab.layout import LABELS, TABLE_3
from bipol_metric.system.hub_access import HUB_ID
from bipol_metric.text.languages import LANGUAGES
from bipol_metric.text.tables import escape

OWN_ID = "OWNER/NAME"  # publishing puts the real id in its place
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


def dataset_card(manifest: dict[str, Any]) -> str:
    language = LANGUAGES.get(manifest["lang"], manifest["lang"])
    title = "MAB" if manifest["lang"] == "en" else f"MAB-{language}"
    rows = sum(map(sum, manifest["counts"].values()))
    label = {"class_label": {"names": {str(index): name for index, name in enumerate(LABELS)}}}
    types = {"comment_text": "string", "label": label, "old_id": "string", "id": "int64"}
    files = [{"split": split, "path": path} for split, path in manifest["files"].items()]
    metadata = {
        "pretty_name": title,
        "language": [manifest["lang"]],
        "license": "cc-by-4.0",
        "task_categories": ["text-classification"],
        "tags": ["bias", "bipol", "not-for-all-audiences"],
        "size_categories": [_SIZES[min(max(0, len(str(rows)) - 3), len(_SIZES) - 1)]],
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": [{"name": key, "dtype": kind} for key, kind in types.items()]},
    }
    return _render("dataset.md", metadata, title=title, table_3=TABLE_3, **manifest)


def model_card(run: dict[str, Any]) -> str:
    metadata = {
        "language": [run["lang"]],
        "license": run["license"],
        "library_name": "transformers",
        "tags": ["bias", "bipol"],
        "metrics": ["f1"],
    }
    if base := HUB_ID.fullmatch(run["model"]):
        metadata["base_model"] = base[1]
    if dataset := HUB_ID.fullmatch(run["data"]):
        metadata["datasets"] = [dataset[1]]
    return _render("model.md", metadata, run=run, language=LANGUAGES[run["lang"]])


def with_spread(figure: dict[str, float | None]) -> str:
    spread = "" if figure["sd"] is None else f" (s.d. {figure['sd']:.4f})"
    return f"{figure['mean']:.4f}{spread}"


def _render(name: str, metadata: dict[str, Any], **values: Any) -> str:
    import jinja2
    import yaml

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(
        thousands="{:,}".format, with_spread=with_spread, text=lambda text: escape(text, "markdown")
    )
    body = templates.get_template(name).render(own_id=OWN_ID, **values)
    return f"---\n{yaml.safe_dump(metadata, sort_keys=False)}---\n\n{body}"
