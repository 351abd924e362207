import pytest

from multivec import InputError, Parallel, Text
from multivec.data.io.parallel_documents import DocumentPairs

SRT = """1
00:00:01,000 --> 00:00:03,000 X1:40 X2:600
{\\an8}<i>Good</i> morning,
<font color="red">Anna</font>.

2
00:00:04,000 --> 00:00:05,000

3
00:00:06,000 --> 00:00:07,000
1 < 2 &amp; 3

4
00:00:08,000 --> 00:00:09,000
1984
"""
VTT = """WEBVTT - a film
Kind: captions

STYLE
::cue { color: red }

greeting
00:01.000 --> 00:03.000 align:start
\x20
<v Ben><c.loud>Good</c> <00:02.000>morning,
<ruby>Anna<rt>ana</rt></ruby>.

NOTE from 00:01.000 to 00:03.000
check this

00:04.000 --> 00:05.000

third
00:00:06.000 --> 00:00:07.000
1 &lt; 2 &amp; 3

00:08.000 --> 00:09.000
1984

NOTE the end
"""
SBV = """0:00:01.000,0:00:03.000
Good morning,[br]Anna.

0:00:04.000,0:00:05.000

0:00:06.000,0:00:07.000
1 < 2 & 3

0:00:08.000,0:00:09.000
1984
"""
ASS = r"""[Script Info]
Title: a film

[V4+ Styles]
Format: Name, Fontname
Style: Default,Arial

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:08.00,0:00:09.00,Default,,0,0,0,,1984
Comment: 0,0:00:00.00,0:00:01.00,Default,,0,0,0,,check this
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Ben,0,0,0,,{\i1\pos(1,2)}Good{\i0} morning,\NAnna.{a note}
Dialogue: 1,0:00:01.00,0:00:03.00,Shadow,Ben,0,0,0,,{\blur3}Good morning,\hAnna.
Dialogue: 0,0:00:04.00,0:00:05.00,Sign,,0,0,0,,{\p1}m 0 0 l 9 0{\c&HFF&}l 9 9
Dialogue: 0,0:00:06.00,0:00:07.00,Default,,0,0,0,,{\p1}m 0 0 l 9 0{\p0}1 < 2 & 3
"""
LINES = ["Good morning, Anna.", "", "1 < 2 & 3", "1984"]


@pytest.mark.parametrize("content", [SRT, VTT, SBV], ids=["srt", "vtt", "sbv"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_cue_is_a_line(write, content, ending, encoding):
    assert list(Text(write("film", content.replace("\n", ending).encode(encoding))).texts()) == LINES


def test_empty_lines_do_not_matter_in_subrip(write):
    for content in (SRT.replace("\n\n", "\n"), SRT.replace("\n", "\n\n")):
        assert list(Text(write("a.srt", content)).texts()) == LINES


def test_the_same_cues_are_pairs(write):
    corpus = Parallel(write("film.en.srt", SRT.replace("01,000", "01,200")), write("film.de.vtt", VTT))
    assert (corpus.langs, list(corpus.texts())) == (("en", "de"), list(zip(LINES, LINES, strict=True)))
    assert Parallel(write("a.srt", SRT), write("b.vtt", VTT)).langs == ("src", "tgt")


def test_other_cues_are_refused_even_if_they_are_as_many(write):
    other = SRT.replace("04,000 --> 00:00:05,000", "03,000 --> 00:00:04,000")
    with pytest.raises(InputError, match=r"a\.srt, line 7 and .*b\.srt, line 7"):
        list(Parallel(write("a.srt", SRT), write("b.srt", other)))


@pytest.mark.parametrize(
    ("content", "line"), [(SRT.replace("04,000 -->", "04,000 ->"), 7), ("prose\n", 1), (ASS.replace("08.00", "x"), 10)]
)
def test_broken_subtitles(write, content, line):
    with pytest.raises(InputError, match=f"line {line}:"):
        list(Text(write("a.srt", content)))


def test_rolling_captions_are_read_once(write):
    cues = [(0, 2, " \nthe<00:00:00.500><c> dog</c>"), (2, 2.01, "the dog\n "), (2.01, 4, "the dog\nsleeps")]
    cues += [(4, 4.01, "sleeps\n "), (4.01, 6, "sleeps\nsleeps well")]
    body = "".join(f"\n00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n" for start, end, text in cues)
    assert list(Text(write("a.vtt", f"WEBVTT\n{body}")).texts()) == ["the dog", "", "sleeps", "", "sleeps well"]


@pytest.mark.parametrize(
    "content", [ASS, ASS.replace("Layer", "Marked").replace(": 0,", ": Marked=0,")], ids=["ass", "ssa"]
)
def test_a_scripts_dialogue_is_read_once_and_in_order(write, content):
    assert list(Text(write("film", content.replace("\n", "\r\n"))).texts()) == list(filter(None, LINES))


def test_a_number_ends_a_cue_where_cues_have_none(write):
    assert list(Text(write("a.sbv", SBV + "\n" + SBV)).texts()) == LINES * 2


def test_scripts_and_sbv_are_paired_as_subrip_is(write, tmp_path):
    paths = write("en/film.en.ass", ASS), write("de/film.de.sbv", SBV.replace("0:00:04.000,0:00:05.000\n\n", ""))
    corpus = Parallel(*paths)
    assert (corpus.langs, list(corpus.texts())) == (("en", "de"), [(line, line) for line in LINES if line])
    [(first, second)] = DocumentPairs(tmp_path / "en", tmp_path / "de", None).read(None, by_lines=False)
    assert first.sentences == second.sentences and first.times.tolist() == second.times.tolist() != []


ONE_CUE = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n{}\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n{}\n",
    "sbv": "0:00:01.000,0:00:02.000\n{}\n",
    "ass": "[Script Info]\n\n[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.00,0:00:02.00,{}\n",
}


@pytest.mark.parametrize(
    ("text", "formats"),
    [
        (r"Open C:\home\New now", "srt vtt sbv"),
        ("<Where did he go?> <I think so>", "srt sbv ass"),
        ("Type <b> or <br>", "sbv ass"),
        ("Type &amp; there", "ass"),
        ("Type [br] there", "srt vtt ass"),
        (r"Type {\bf x} there", "vtt sbv"),
    ],
)
def test_the_markup_of_another_format_is_text(write, text, formats):
    for extension in formats.split():
        assert list(Text(write(f"a.{extension}", ONE_CUE[extension].format(text))).texts()) == [text]


@pytest.mark.parametrize("extension", ["srt", "vtt", "sbv"])
@pytest.mark.parametrize("line", ["1:59:40.2", "10:30 -> lunch"])
def test_a_time_within_a_cue_is_text(write, extension, line):
    path = write(f"a.{extension}", ONE_CUE[extension].format(f"Hello\n{line}"))
    assert list(Text(path).texts()) == [f"Hello {line}"]


def test_a_time_within_a_note_is_no_cue(write):
    content = "WEBVTT\n\nNOTE the second part is at\n00:10:00.000\n\n00:01.000 --> 00:02.000\nHello\n"
    assert list(Text(write("a.vtt", content)).texts()) == ["Hello"]


@pytest.mark.parametrize(
    ("extension", "rest", "example"),
    [
        ("srt", "2\n00:00:04,000 --", "00:00:01,000 --> 00:00:03,000"),
        ("vtt", "00:04.000 -> 00:05.000", "00:00:01.000 --> 00:00:03.000"),
        ("sbv", "0:00:04.000", "0:00:01.000,0:00:03.000"),
    ],
)
def test_broken_times_are_shown_in_the_files_own_format(write, extension, rest, example):
    with pytest.raises(InputError, match=f"write them as {example}"):
        list(Text(write(f"a.{extension}", ONE_CUE[extension].format(f"Hello\n\n{rest}"))).texts())
