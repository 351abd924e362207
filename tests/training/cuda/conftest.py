"""Each test runs on the GPU if there is one, and in an emulator if there is a C++ compiler."""

import ctypes
import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from multivec.base.errors import InputError, MissingExtraError
from multivec.engines.training import pipeline
from multivec.engines.training.cuda.device import Device, pack_struct


class Emulator:
    multiprocessors = 4
    zeros, upload = staticmethod(np.zeros), staticmethod(np.array)

    def __init__(self, folder):
        self._folder = folder

    def free_memory(self):
        return 2**30

    def overwrite(self, target, array):
        target[:] = array.reshape(target.shape)

    def download(self, source, array):
        array[:] = source.reshape(array.shape)
        return array

    def release(self):
        pass

    def compile(self, source):
        path = self._folder / f"{hashlib.sha1(source.encode()).hexdigest()}.so"
        if not path.exists():
            header = Path(__file__).with_name("emulator.h")
            flags = ["-std=c++20", "-O1", "-U_FORTIFY_SOURCE", "-shared", "-fPIC", "-include", header, "-x", "c++"]
            subprocess.run(["g++", *flags, "-", "-o", path], input=source, text=True, check=True)
        library = ctypes.CDLL(str(path))
        return lambda name: (
            lambda warps, fields: library.launch(
                library[name], warps, pack_struct(fields, lambda array: array.ctypes.data)
            )
        )


@pytest.fixture(scope="session", params=["gpu", "emulated"])
def _device(request, tmp_path_factory):
    if request.param == "emulated":
        if sys.platform != "linux" or not shutil.which("g++"):
            pytest.skip("the emulator needs Linux and g++")
        return Emulator(tmp_path_factory.mktemp("kernels"))
    try:
        return Device()
    except (InputError, MissingExtraError):
        pytest.skip("needs a GPU and CuPy")


@pytest.fixture
def device(_device, monkeypatch):
    """It is also the one that device="cuda" trains on."""
    monkeypatch.setattr(pipeline, "Device", lambda: _device)
    return _device
