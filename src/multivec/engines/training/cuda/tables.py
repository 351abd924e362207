"""Upload a run's tables to the GPU, as the structs that the kernels read."""

from typing import Any

import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.program import HOLDERS_STRIDE
from multivec.engines.training.kernels.inputs import InputTables

# The most that the learning rates of all warps updating one row may add up to (see rows.cu). "On a GPU" in
# docs/benchmarks.md names the data that this and the other limits on concurrency were chosen on.
_MAX_TOTAL_LEARNING_RATE = 0.25

# The fields of a struct of the `.cu` files. Only their order matters, and it must be the struct's.
StructFields = dict[str, Any]


def model_struct(device: Device, weights: Any, frozen: np.ndarray) -> StructFields:
    """Return the `Model` of rows.cu, for `weights` that are already on the device."""
    holders = np.zeros((len(frozen), HOLDERS_STRIDE), np.float32)
    holders[frozen, 0] = np.inf  # A change is divided by the row's holders, so a frozen row gets none.
    return {"weights": weights, "holders": device.upload(holders), "max_total_rate": _MAX_TOTAL_LEARNING_RATE}


def lines_struct(device: Device, lines: Lines) -> StructFields:
    """Return the `Lines` of inputs.cu."""
    return {"tokens": device.upload(lines.tokens), "starts": device.upload(lines.starts)}


class DeviceTables:
    """A cache of the arrays that stay the same throughout a run, so that each is uploaded only once."""

    def __init__(self, device: Device) -> None:
        self._device = device
        # An entry keeps its NumPy array alive, so that no other array can get the same id.
        self._uploaded: dict[int, tuple[np.ndarray, Any]] = {}

    def on_device(self, array: np.ndarray) -> Any:
        """Return the array's copy on the device, or None, which is a null pointer, if the array is empty."""
        if not len(array):
            return None
        if id(array) not in self._uploaded:
            self._uploaded[id(array)] = array, self._device.upload(array)
        return self._uploaded[id(array)][1]

    def inputs_struct(self, inputs: InputTables) -> StructFields:
        """Return the `InputTables` of inputs.cu."""
        has_subwords = len(inputs.shares) > 0
        tokens, starts = map(self.on_device, inputs.ngrams) if has_subwords else (None, None)
        return {
            "weights": self.on_device(inputs.weights),
            "ngrams": {"tokens": tokens, "starts": starts},
            "shares": self.on_device(inputs.shares),
            "recompose": self.on_device(inputs.recompose),
            "first_row": int(inputs.first_row),
            "size": int(inputs.size),
            "weight_count": len(inputs.weights),
            "first_residual": int(inputs.first_residual),
            "first_composed": int(inputs.first_composed),
        }
