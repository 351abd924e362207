"""`multivec info`: describe a model, a classifier or a search index."""

from typing import Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.cli.options import File, Json, VectorEncoding
from multivec.cli.output import print_json, write_lines
from multivec.model import Model


def info(
    model: Annotated[File, Parameter(help="A model, a vector file, a classifier or a search index.")],
    /,
    *,
    encoding: VectorEncoding = None,
    json: Json = False,
) -> None:
    """Show what a model, a classifier or a search index holds.

    For a model, it shows the languages, the sizes and the settings that it was trained with.

    Example:
      multivec info news.multivec
    """
    loaded = api.load(model, encoding=encoding)
    facts = loaded.info()
    if json:
        print_json(facts)
        return
    rows = _model_rows(facts) if isinstance(loaded, Model) else _plain_rows(facts)
    write_lines(f"{name:<17} {value}" for name, value in rows.items() if value is not None)


def _model_rows(facts: dict[str, Any]) -> dict[str, Any]:
    """Name and format the result of `Model.info`. A row that does not apply to this model is None."""
    rows: dict[str, Any] = {}
    for lang, sizes in facts["languages"].items():
        rows[f"language {lang}"] = ", ".join(f"{size:,} {unit}" for unit, size in sizes.items() if size)
    rows["dim"] = facts["dim"]
    rows["tokenizer"] = facts["tokenizer"]
    rows["compact"] = facts["compact"] or None
    rows["document vectors"] = facts["documents"] or None
    rows["n-gram vectors"] = facts["subwords"] or None
    rows["word pieces"] = facts["pieces"] or None
    rows |= facts["settings"] or {}
    if losses := facts["losses"]:
        rows["loss"] = f"{losses[0]:.3f} in the first epoch, {losses[-1]:.3f} in the last"
    if gain := facts["related"]:
        rows["related pairs"] = (
            f"held-out mean reciprocal rank {gain['before']:.3f} before them, {gain['after']:.3f} after"
        )
    return rows


def _plain_rows(facts: dict[str, Any]) -> dict[str, Any]:
    """Format the result of `info` for a classifier or an index, whose values are numbers and lists."""
    return {name.replace("_", " "): _formatted(value) for name, value in facts.items() if value != []}


def _formatted(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return f"{round(value, 1):g}" if isinstance(value, float) else str(value)
