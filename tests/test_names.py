"""A name that a reader meets in one module means the same in every other."""

import re
from collections import defaultdict
from pathlib import Path

import multivec

CLASS_NAME = re.compile(r"(?m)^\s*class _*(\w+)[(:\[]")


def test_no_class_name_has_two_meanings():
    package, modules = Path(multivec.__file__).parent, defaultdict(list)
    for path in package.rglob("*.py"):
        for name in CLASS_NAME.findall(path.read_text(encoding="utf-8")):
            modules[name].append(path.relative_to(package).as_posix())
    assert modules["Block"] == ["base/text/block.py"]
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}
