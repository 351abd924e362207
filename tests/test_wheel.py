import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("multivec/")}
    files = [path for path in (ROOT / "src/multivec").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in files}
    assert {"multivec/py.typed", "multivec/sample/sample.de", "multivec/sample/tickets.csv"} <= packed


def test_numba_releases_that_cannot_compile_a_kernel_are_not_accepted():
    """Before llvmlite 0.48, a function's attribute is put on its return value, and LLVM refuses the module."""
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    [numba] = [requirement for requirement in map(Requirement, dependencies) if requirement.name == "numba"]
    assert not list(numba.specifier.filter(["0.63.0", "0.64.0", "0.65.1"]))
