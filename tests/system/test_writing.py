import errno
import os
import subprocess
import sys

import pytest

from multivec.errors import InputError
from multivec.system.writing import atomic_folder, atomic_write, check_writable


def test_failed_write_keeps_the_old_file(write, tmp_path):
    path = write("out", "old")
    with pytest.raises(InputError, match="disk is full"), atomic_write(path) as stream:
        stream.write(b"new")
        raise OSError(errno.ENOSPC, "")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_write_follows_links_and_keeps_a_private_file_private(write, tmp_path):
    path = write("out", "old")
    path.chmod(0o600)
    (tmp_path / "link").symlink_to(path)
    with atomic_write(tmp_path / "link") as stream:
        stream.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_only_dead_writers_drafts_are_removed(write, tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    write(f".out.{ended.pid}-0123abcd.part", "")
    alive = write(f".out.{os.getpid()}-0123abcd.part", "")
    check_writable(tmp_path / "out")
    assert list(tmp_path.iterdir()) == [alive]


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
