"""Convert the arrays and metadata of an earlier model format to the current one, one version at a time.

Formats 3 and 4 need no step of their own, because formats 4 and 5 only added optional parts.
"""

from typing import Any

import numpy as np

from multivec.data.vectors.noise_model import DEFAULT_NOISE_SHARES, WordProfile
from multivec.data.vectors.statistics import TextStatistics
from multivec.data.vectors.stored import Stored, under
from multivec.data.vectors.translation_table import SIDE_PREFIXES
from multivec.data.vectors.vocabulary import Vocabulary


def migrate(arrays: dict[str, np.ndarray], metadata: Any) -> tuple[dict[str, np.ndarray], Any]:
    """Return the converted arrays and metadata. The arguments are left unchanged."""
    arrays = dict(arrays)
    if metadata["format"] <= 1:
        _add_format_2_arrays(arrays, metadata)
        metadata = _with_format_2_settings(metadata)
    if metadata["format"] <= 2:
        _add_format_3_arrays(arrays, metadata)
    return arrays, metadata


def _add_format_2_arrays(arrays: dict[str, np.ndarray], metadata: Any) -> None:
    """Compute the word weights and the scorer's word profiles from the counts. Format 1 stored neither."""
    vocabularies = {}
    for entry in metadata["languages"]:
        prefix = f"languages/{entry['name']}/"
        vocabulary = vocabularies[entry["name"]] = Vocabulary.restore(Stored(dict(arrays), prefix), entry["lines"])
        arrays |= under(f"{prefix}statistics/", TextStatistics.count(vocabulary).arrays())
        if "original_rows" in entry["statistics"]:
            arrays[f"{prefix}original_rows"] = arrays.pop(f"{prefix}statistics/original_rows")
    for entry in metadata["pairs"]:
        if "length_ratio" in entry["arrays"]:  # Only a pair with a scorer has it.
            for side, lang in zip(SIDE_PREFIXES, entry["languages"], strict=True):
                prefix = _pair_prefix(entry) + side
                arrays |= under(prefix, WordProfile.of(vocabularies[lang], arrays[f"{prefix}foreign"])._asdict())


def _with_format_2_settings(metadata: Any) -> Any:
    """Add `skip_linked` and `retrofit`, which in format 1 followed from the preset."""
    if not (settings := metadata["settings"]):
        return metadata
    is_paper = settings.get("preset") == "paper"
    retrofit = 0 if is_paper or settings.get("links") == "diagonal" else 0.5
    return metadata | {"settings": {"skip_linked": is_paper, "retrofit": retrofit} | settings}


def _add_format_3_arrays(arrays: dict[str, np.ndarray], metadata: Any) -> None:
    """Add what were constants until format 2: the length of stems, the noise priors and the scorer's AUC."""
    for prefix in map(_pair_prefix, metadata["pairs"]):
        arrays[f"{prefix}stem"] = np.array([5], np.int32)
        if f"{prefix}length_ratio" in arrays:
            arrays[f"{prefix}noise"] = np.array(DEFAULT_NOISE_SHARES)
            arrays[f"{prefix}skill"] = np.ones(1)


def _pair_prefix(entry: dict[str, Any]) -> str:
    return "/".join(["pairs", *entry["languages"], ""])
