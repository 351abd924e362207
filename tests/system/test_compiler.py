"""A kernel of the test's own, compiled in real processes with a cache of their own."""

import os
import shutil
import subprocess
import sys

import pytest

PROGRAM = """
from multivec.base.system.compiler import kernel

@kernel
def double(number):
    return 2 * number

{prelude}
print(double(21), double(0.25), sum(double.stats.cache_misses.values()))
"""
SIGNAL_IN_A_FINALISER = """
import signal
from numba.core import event
from multivec.base.system.signals import exit_on_sigterm

class Finalised:
    def __del__(self):
        signal.raise_signal(signal.{name})
        for _ in range(9): pass

class Listener(event.Listener):
    def on_start(self, _): Finalised()
    def on_end(self, _): pass

signal.signal(signal.SIGINT, signal.default_int_handler)
event.register("numba:compile", Listener())
with exit_on_sigterm():
    double(1)
"""
DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"\x80\x04garbage" * 9,
    "zeroed": lambda content: content[:150] + bytes(len(content[150:-40])) + content[-40:],
}


@pytest.fixture
def run(write, tmp_path):
    def run(prelude="", wrapper=(), **variables):
        program = PROGRAM.format(prelude=prelude)
        if not (tmp_path / "program.py").exists():
            write("program.py", program)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | variables
        command = [*wrapper, sys.executable, tmp_path / "program.py"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


def said(done):
    return done.stdout + done.stderr


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_compiled_again_and_then_kept(run, tmp_path, files):
    run()
    for name, damage in DAMAGE.items():
        for path in (tmp_path / "cache").rglob(files):
            path.write_bytes(damage(path.read_bytes()))
        assert said(run()) == "42 0.5 2\n", name
    assert said(run()) == "42 0.5 0\n"


def test_the_code_of_another_signature_is_not_taken(run, tmp_path):
    run()
    first, second = (tmp_path / "cache").rglob("*.nbc")
    first.write_bytes(second.read_bytes())
    assert said(run()) == "42 0.5 1\n"


def test_cache_files_that_cannot_be_read_or_replaced(run, tmp_path):
    run()
    for path in list((tmp_path / "cache").rglob("*.nb?")):
        path.unlink()
        path.mkdir()  # which stops root too
    assert said(run()) == "42 0.5 2\n"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk(run):
    assert said(run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))")) == "42 0.5 2\n"


@pytest.fixture
def read_only(tmp_path):
    """A command's prefix that makes `tmp_path` read-only, in a mount namespace that ends with the command."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    prefix = ["unshare", "--mount", "sh", "-c", script, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
        pytest.skip("needs a mount namespace of its own")
    return prefix


@pytest.mark.parametrize("cache", ["NUMBA_CACHE_DIR", "__pycache__"])
@pytest.mark.parametrize("home_is_writable", [False, True])
def test_a_filled_cache_is_used_when_it_is_read_only(
    run, read_only, tmp_path_factory, tmp_path, cache, home_is_writable
):
    home = tmp_path_factory.mktemp("home") if home_is_writable else tmp_path
    variables = {"XDG_CACHE_HOME": str(home)} | ({"NUMBA_CACHE_DIR": ""} if cache == "__pycache__" else {})
    assert said(run(**variables)) == "42 0.5 2\n"
    assert said(run(wrapper=read_only, **variables)) == "42 0.5 0\n"


@pytest.mark.parametrize(("home_is_writable", "compiled_again"), [(False, 2), (True, 0)])
def test_an_empty_read_only_cache(run, read_only, write, tmp_path_factory, tmp_path, home_is_writable, compiled_again):
    write("program.py", PROGRAM.format(prelude=""))
    home = str(tmp_path_factory.mktemp("home") if home_is_writable else tmp_path)
    assert said(run(wrapper=read_only, XDG_CACHE_HOME=home)) == "42 0.5 2\n"
    assert said(run(wrapper=read_only, XDG_CACHE_HOME=home)) == f"42 0.5 {compiled_again}\n"


@pytest.mark.parametrize(("name", "last_words"), [("SIGINT", "KeyboardInterrupt"), ("SIGTERM", "Terminated.")])
def test_a_signal_while_compiling_stops_the_run(run, name, last_words):
    done = run(SIGNAL_IN_A_FINALISER.format(name=name))
    assert done.returncode and not done.stdout and done.stderr.endswith(last_words + "\n")
    assert "Exception ignored" not in done.stderr
