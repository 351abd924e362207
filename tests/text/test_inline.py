import pytest

from multivec.base.text.inline import masked, placeholders_differ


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
        ("git cherry <upstream>", "git cherry <font>", True),
        ("%d of %u, %.1f, %02d", "%Id از %Iu، %I.1f، %I02d", True),
        ("%d", "%Is", False),
        ("%s: %d", "%Id: %s", False),
        ("%I64u %zu", "%llu %Zu", True),
        ("%l:%M %p", "%OI:%OM %p", True),
        ("%Y", "%Ey", True),
        ("%e", "%_Oe", True),
        ("%H:%M:%S", "%X", True),
        ("%H:%M:%S", "%s", False),
        ("%s", "%X", False),
        ("%s at %H:%M", "um %H:%M", False),
        ("%(n)d", "%(n)i", True),
        ("a 50% tax", "eine 50 %-Steuer", True),
        ("<b>{n, plural, one {file} other {files}}</b>", "{n, plural, one {Datei} other {Dateien}}", False),
        ("{n, plural, one {<b>a</b> file} other {<b>#</b> files}}", "{n, plural, other {<b>#</b> 个文件}}", True),
        ("%<PRIuMAX> in %s", "%2$s 的 %1$<PRIuMAX>", True),
        ("%<PRIuMAX> in %s", "%s 的 %<PRIuMAX>", False),
        ("%08<PRIx32>", "%<PRIu32>", False),
        ("%<name>s", "%<Name>s", False),
        ("'%.*s' in '%s'", "'%3$s' 中 '%2$.*1$s'", True),
        ("%.*s", "%s", False),
        ("%lu by %lu", "%lux%lu", True),
        ("%sTotal count%s", "%sGesamtzahl%s", True),
        ("%count% files", "%cuenta% ficheros", False),
        ("%2lus, %03d ms, file%s", "%2luс, %03dms, o32%s", True),
        (r"\x{...} and \N{name} or {...}", r"\x{…} y \N{nombre} o {…}", True),
        ("$NAME or ${NAME}", "$ИМЕ или ${ИМЕ}", True),
        ("in ${HOME}", "in ${HEIM}", False),
        ("The URL is {URL}", "Die Adresse ist {URL}", True),
        ("The URL is {URL}", "Die URL ist", False),
    ],
)
def test_placeholders(first, second, agree):
    assert placeholders_differ(first, second) != agree


def test_only_language_is_left():
    text = 'See <a href="x">https://example.org/a?b=1</a>, me@example.org.\n\n%1$s < 3 <file> {0}\n'
    assert masked(text, "_") == "See ___, _.\n\n_ < 3 <file> _\n"
