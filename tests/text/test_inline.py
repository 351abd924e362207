import pytest

from multivec.text.inline import masked, placeholders


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        ("%s of %d", "%2$d: %1$s", True),
        ("%s of %d", "%d: %s", False),
        ("%s and %s", "%s", False),
        ("%-10s", "%-14s", True),
        ("%d of 0x%02x in '%.250s'", "%i von 0x%02X in '%.255s'", True),
        ("%.2f", "%.1f", False),
        ("%b", "%-m月", True),
        ("cannot read: %m", "nicht lesbar", False),
        ("%b %e %Y", "%e. %b %Y", True),
        ("100% sure, 5%off", "100 % sicher, 5%ige", True),
        ("{0} to {name}", "{name} an {0}", True),
        ("{name}", "{Name}", False),
        ("$(ARG1) %1 %PRODUCTNAME", "%PRODUCTNAME %1 $(ARG1)", True),
        ("%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M", True),
        ("{n, plural, one {file} other {files}}", "{n, plural, one {Datei} other {Dateien}}", True),
        ("bad %-encoding %1custom%2", "%-кодировка %1ユーザー%2", True),
        ("$name$", "name", False),
        ('<a href="/en">go</a><br/>', '<A href="/de">los</A><br>', True),
        ("<b>go</b>", "<b>los", False),
        ("<cmd>go</cmd>", "los</cmd>", False),
        ("git add <file>", "git add <Datei>", True),
    ],
)
def test_placeholders(first, second, agree):
    assert (placeholders(first) == placeholders(second)) == agree


def test_only_language_is_left():
    text = 'See <a href="x">https://example.org/a?b=1</a>, me@example.org.\n\n%1$s < 3 <file> {0}\n'
    assert masked(text, "_") == "See ___, _.\n\n_ < 3 <file> _\n"
