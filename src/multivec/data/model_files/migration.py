"""The arrays and metadata of an earlier model format, as the next one has them."""

from typing import Any

import numpy as np

from multivec.data.vectors.noise_model import USUAL_NOISE, Profile
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.stored import Stored, under
from multivec.data.vectors.translation_table import SIDES
from multivec.data.vectors.vocabulary import Vocabulary


def migrated(arrays: dict[str, np.ndarray], metadata: Any) -> tuple[dict[str, np.ndarray], Any]:
    """As the current format has them."""
    for step in (_from_format_1, _from_format_2)[max(metadata["format"], 1) - 1 :]:
        arrays, metadata = step(arrays, metadata)
    return dict(arrays), metadata


def _from_format_2(arrays: dict[str, np.ndarray], metadata: Any) -> tuple[dict[str, np.ndarray], Any]:
    """Every aligner had stems of five letters, and every scorer expected the same noise."""
    for prefix in ("/".join(["pairs", *entry["languages"], ""]) for entry in metadata["pairs"]):
        arrays = arrays | {f"{prefix}stem": np.array([5], np.int32)}
        if f"{prefix}length_ratio" in arrays:
            arrays |= {f"{prefix}noise": np.array(USUAL_NOISE), f"{prefix}skill": np.ones(1)}
    return arrays, metadata


def _from_format_1(arrays: dict[str, np.ndarray], metadata: Any) -> tuple[dict[str, np.ndarray], Any]:
    """It kept neither the words' weights in a text nor the scorer's familiar words; both followed from the counts."""
    arrays, vocabularies = dict(arrays), {}
    for entry in metadata["languages"]:
        prefix = f"languages/{entry['name']}/"
        vocabularies[entry["name"]] = vocabulary = Vocabulary.restore(Stored(dict(arrays), prefix), entry["lines"])
        arrays |= under(f"{prefix}statistics/", TextStatistics.count(vocabulary).arrays())
        if "original_rows" in entry["statistics"]:
            arrays[f"{prefix}original_rows"] = arrays.pop(f"{prefix}statistics/original_rows")
    for entry in (entry for entry in metadata["pairs"] if "length_ratio" in entry["arrays"]):
        for side, lang in zip(SIDES, entry["languages"], strict=True):
            prefix = "/".join(["pairs", *entry["languages"], side])
            arrays |= under(prefix, Profile.of(vocabularies[lang], arrays[f"{prefix}foreign"])._asdict())
    if settings := metadata["settings"]:  # what the preset implied had no settings of its own
        paper = settings.get("preset") == "paper"
        retrofit = 0 if paper or settings.get("links") == "diagonal" else 0.5
        metadata = metadata | {"settings": {"skip_linked": paper, "retrofit": retrofit} | settings}
    return arrays, metadata
