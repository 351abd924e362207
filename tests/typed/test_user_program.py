import os
import runpy
import subprocess
import sys
from pathlib import Path

import multivec

PROGRAM = Path(__file__).with_name("user_program.py")
ROOT = Path(__file__).parents[2]


def test_it_passes_strict_mypy():
    """Errors inside the package are not reported, as they would not be for an installed one."""
    options = ["--strict", "--config-file=", "--follow-imports=silent", f"--cache-dir={ROOT / '.mypy_cache/strict'}"]
    environment = os.environ | {"MYPYPATH": str(Path(multivec.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-m", "mypy", *options, PROGRAM], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_it_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(PROGRAM))
    assert "HUND" in capsys.readouterr().out
