import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from multivec.base.errors import InputError
from multivec.base.system import writing
from multivec.base.system.signals import exit_on_sigterm
from multivec.base.system.writing import atomic_folder, atomic_write, check_writable, replaced_together, save_lines


def test_failed_write_keeps_the_old_file(write, tmp_path):
    path = write("out", "old")
    with pytest.raises(InputError, match="disk is full"), atomic_write(path) as stream:
        stream.write(b"new")
        raise OSError(errno.ENOSPC, "")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_write_follows_links_and_keeps_a_private_file_private(write, tmp_path):
    path = write("out", "old")
    path.chmod(0o600)
    (tmp_path / "link").symlink_to(path)
    with atomic_write(tmp_path / "link") as stream:
        stream.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def die_while_writing(path, host):
    program = f"""
import os, socket, sys
from multivec.base.system.writing import atomic_write
socket.gethostname = lambda: {host!r}
with atomic_write(sys.argv[1]):
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", program, path], check=True)


def test_only_this_hosts_dead_writers_drafts_are_removed(tmp_path, monkeypatch):
    die_while_writing(tmp_path / "out", "there")
    of_another_host = set(tmp_path.iterdir())
    die_while_writing(tmp_path / "out", "here")
    assert of_another_host and of_another_host < set(tmp_path.iterdir())
    monkeypatch.setattr("socket.gethostname", lambda: "here")
    check_writable(tmp_path / "out")
    assert set(tmp_path.iterdir()) == of_another_host


def test_writers_of_one_path_take_turns(tmp_path):
    def fill(letter):
        with atomic_write(tmp_path / "out") as stream:
            stream.writelines([letter * 10_000] * 20)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, [b"a", b"b", b"c", b"d"] * 5))
    content = (tmp_path / "out").read_bytes()
    assert content == content[:1] * 200_000 and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(("name", "cause"), [("missing/out", "folder does not exist"), (".", "names a folder")])
def test_unwritable_path(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


def test_writing_a_folder_keeps_the_users_other_files(write, tmp_path):
    write("out/notes", "mine")
    write("out/model", "old")
    with atomic_folder(tmp_path / "out") as folder:
        (folder / "model").write_text("new")
    assert {path.name: path.read_text() for path in tmp_path.glob("*/*")} == {"notes": "mine", "model": "new"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def write_three_outputs(folder):
    save_lines(folder / "old", ["new"])
    with replaced_together():
        save_lines(folder / "fresh", ["new"])
    with atomic_folder(folder / "export") as draft:
        (draft / "part").write_text("new\n")


@pytest.fixture
def before(write, tmp_path):
    write("old", "old")
    write("export/part", "old")
    return contents(tmp_path)


def test_outputs_are_replaced_at_the_end_of_the_outermost_block(before, tmp_path):
    with replaced_together():
        write_three_outputs(tmp_path)
        assert (tmp_path / "old").read_text() == "old" and not (tmp_path / "fresh").exists()
    assert contents(tmp_path) == dict.fromkeys(["old", "fresh", "export/part"], "new\n")


def test_no_output_is_replaced_if_the_block_raises(before, tmp_path):
    with pytest.raises(KeyboardInterrupt), replaced_together():
        write_three_outputs(tmp_path)
        raise KeyboardInterrupt
    assert contents(tmp_path) == before


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_earlier_outputs_are_restored_if_the_last_cannot_be_replaced(before, tmp_path, monkeypatch, has_hard_links):
    def refuse(*_paths):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(InputError, match=r"cannot write .*last"), replaced_together():
        write_three_outputs(tmp_path)
        save_lines(tmp_path / "last", ["new"])
        (tmp_path / "last").mkdir()
    assert contents(tmp_path) == before


def test_an_inner_block_that_raises_loses_only_its_own_outputs(tmp_path):
    with replaced_together():
        save_lines(tmp_path / "outer", ["new"])
        with pytest.raises(ValueError), replaced_together():
            save_lines(tmp_path / "inner", ["new"])
            raise ValueError
    assert contents(tmp_path) == {"outer": "new\n"}


def test_one_path_cannot_be_two_outputs_of_a_block(before, tmp_path):
    with pytest.raises(InputError, match="two outputs"), replaced_together():
        save_lines(tmp_path / "old", ["one"])
        save_lines(tmp_path / "old", ["two"])
    assert contents(tmp_path) == before


def test_a_signal_just_before_the_renaming_leaves_no_lock(tmp_path, monkeypatch):
    replace_targets = writing._replace_targets

    def interrupted(drafts):
        signal.raise_signal(signal.SIGTERM)
        replace_targets(drafts)

    monkeypatch.setattr(writing, "_replace_targets", interrupted)
    with pytest.raises(SystemExit), exit_on_sigterm():
        save_lines(tmp_path / "out", ["new"])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "new\n")]
