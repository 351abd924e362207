"""A job's tables on the device, as the structs that the kernels read."""

from typing import Any

import numpy as np

from multivec.base.text.lines import Lines
from multivec.engines.training.cuda.device import Device
from multivec.engines.training.cuda.program import HOLDERS_APART
from multivec.engines.training.kernels.inputs import Inputs

CROWD_RATE = 0.25  # see rows.cu

Fields = dict[str, Any]  # of a struct in the `.cu` files, in its order


def model_of(device: Device, weights: Any, frozen: np.ndarray) -> Fields:
    holders = np.zeros((len(frozen), HOLDERS_APART), np.float32)
    holders[frozen, 0] = np.inf
    return {"weights": weights, "holders": device.upload(holders), "crowd_rate": CROWD_RATE}


def lines_of(device: Device, lines: Lines) -> Fields:
    return {"tokens": device.upload(lines.tokens), "starts": device.upload(lines.starts)}


class Tables:
    """Each array is sent only once."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._sent: dict[int, tuple[np.ndarray, Any]] = {}  # it holds the array, so that no other gets its id

    def of(self, array: np.ndarray) -> Any:
        """None for an empty one."""
        if not len(array):
            return None
        if id(array) not in self._sent:
            self._sent[id(array)] = array, self._device.upload(array)
        return self._sent[id(array)][1]

    def spelling(self, inputs: Inputs) -> Fields:
        tokens, starts = map(self.of, inputs.ngrams) if len(inputs.shares) else (None, None)
        return {
            "weights": self.of(inputs.weights),
            "ngrams": {"tokens": tokens, "starts": starts},
            "shares": self.of(inputs.shares),
            "renewals": self.of(inputs.renewals),
            "first": int(inputs.first),
            "size": int(inputs.size),
            "weighted": len(inputs.weights),
            "first_own": int(inputs.first_own),
            "first_composed": int(inputs.first_composed),
        }
