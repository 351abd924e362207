import random
import re
import shutil
import subprocess

import pytest

from multivec.base.text.format_strings import format_arguments

DIRECTIVES = {
    "c-format": "%d %i %5d %ld %lld %zu %u %x %s %.3s %ls %c %f %g %Lf %lf %p "
    "%m %% %*d %.*s %1$s %2$s %1$d %2$d %y %<PRIu64>",
    "python-format": "%s %r %d %i %x %f %.2f %c %% %*d %(a)s %(a)d %(b)s %(a)r %y",
    "python-brace-format": "{a} {b} {0} {1} {a.x} {a[0]} {{ }} {",
}


def fits(source, target, flag):
    return format_arguments(source, flag) == format_arguments(target, flag)


@pytest.mark.parametrize(
    ("source", "target", "flag", "expected"),
    [
        ("%s of %d", "%2$d: %1$s", "c-format", True),
        ("%f", "%g", "c-format", True),
        ("%s: %m", "%d: %m", "c-format", False),
        ("%ld", "%d", "c-format", False),
        ("%s %s", "%2$s", "c-format", False),
        ("%(name)s and %(name)s", "%(name)s", "python-format", True),
        ("%(name)s", "%(Name)s", "python-format", False),
        ("{} of {}", "{1}: {0}", "python-brace-format", True),
        ("{name}", "{Name}", "python-brace-format", False),
        ("{}", "{} {0}", "python-brace-format", False),
        ("{name:{width}}", "{name}", "python-brace-format", False),
    ],
)
def test_arguments(source, target, flag, expected):
    assert fits(source, target, flag) == expected


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("flag", DIRECTIVES)
def test_random_messages_are_judged_as_msgfmt_judges_them(tmp_path, flag):
    chance, directives, pairs = random.Random(0), DIRECTIVES[flag].split(), []
    for _ in range(1500):
        source = chance.choices(directives, k=chance.randint(1, 3))
        target = [chance.choice([each, each, chance.choice(directives), ""]) for each in source]
        if format_arguments(" ".join(source), flag) is not None:
            pairs.append((" ".join(source), "x " + " ".join(target)))
    entries = [
        f'#, {flag}\nmsgctxt "{n}" msgid "{source}" msgstr "{target}"\n' for n, (source, target) in enumerate(pairs)
    ]
    refused = set()
    for start in range(0, len(entries), 100):
        (tmp_path / "a.po").write_text("".join(entries[start : start + 100]), encoding="utf-8")
        done = subprocess.run(["msgfmt", "--check-format", "a.po"], cwd=tmp_path, capture_output=True, text=True)
        refused |= {start + int(line) // 2 - 1 for line in re.findall(r"(?m)^a\.po:(\d+):", done.stderr)}
    assert 0.1 < len(refused) / len(pairs) < 0.9
    assert [pair for n, pair in enumerate(pairs) if fits(*pair, flag) == (n in refused)] == []
