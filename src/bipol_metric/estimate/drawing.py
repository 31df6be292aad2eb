"""From a scored corpus to the rows of a sheet."""

from numbers import Integral

from bipol_metric.estimate.design import Design
from bipol_metric.estimate.population import PART_BITS, Population
from bipol_metric.metric.signature import Signature
from bipol_metric.system.errors import BipolError, brief
from bipol_metric.text.arrays import Ints
from bipol_metric.text.batch import Row


def check_size(size: object) -> None:
    if not isinstance(size, Integral) or int(size) < 1:
        raise BipolError(f"size must be 1 or more, not {brief(size)}.")


def draw_positions(population: Population, signature: str, size: int, seed: int) -> Ints:
    return Design.of(population, Signature.parse(signature)).draw(int(size), int(seed))


def sheet_rows(population: Population, positions: Ints) -> list[Row]:
    """Nothing in them tells what the model thinks. `part` is there if a row has several samples."""
    has_parts = (population.ids % 2**PART_BITS).any()
    ids = (divmod(each, 2**PART_BITS) for each in population.ids[positions].tolist())
    shown = population.store.shown(positions.tolist())
    prompted = ["prompt"] if any(each.get("prompt") for each in shown) else []
    return [
        {
            "row": row,
            **({"part": part} if has_parts else {}),
            **{name: each.get(name) or "" for name in (*prompted, "text")},
            "label": None,
        }
        for (row, part), each in zip(ids, shown, strict=True)
    ]
