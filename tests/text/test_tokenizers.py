import hashlib
import json
import subprocess
import sys
import time
import unicodedata

import icu4py
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import multivec
from multivec import Parallel, Text
from multivec.base.text import characters, segmenter
from multivec.base.text.tokenizers import locate, tokenize

AWKWARD = "aIl1_ -.,:'&#;\xa0éİΣЖʼ\u0301\u0307\u0338\xad\u200b\u200c\u200d\ufe0f\u20e3"
AWKWARD += "’Ａ１－ﬁﻻ学校かー\u3099ｶﾞกัม🇩👍🏽𠮷\u1100\u1161"
texts = st.lists(st.sampled_from([*AWKWARD, "&amp;", "&#x41;", "&apos;"]) | st.characters(), max_size=25).map("".join)
quick = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def tokens(text, lang=None):
    return next(iter(Text([text], lang=lang)))


@pytest.mark.parametrize(
    ("lang", "written", "plain"),
    [
        ("de", "Kran\u00adken\u00adhaus Auf\u200clage \u200eHa\u200bus\ufeff", "krankenhaus auflage haus"),
        ("en", "the \ufb01rst \ufb02oor", "the first floor"),
        ("en", "ＵＳＢ１２ ＳＫＵ－３ 𝐁𝐨𝐥𝐝", "usb12 sku-3 bold"),
        ("ja", "ﾃﾚﾋﾞ", "テレビ"),
        (
            "ja",
            "レイヤーをインポート、ファイルシステムのダイアログ",
            "レイヤー を インポート 、 ファイル システム の ダイアログ",
        ),
        ("ar", "كتـــاب \ufedb\ufe98\ufe8e\ufe8f", "كتاب كتاب"),
        ("tr", "Işık İZMİR IRMAK", "ışık izmir ırmak"),
        ("az-Latn", "QIZ", "qız"),
        ("en", "IT İzmir", "it izmir"),
        ("uk", "м’ясо мʼясо", "м'ясо м'ясо"),
        ("uz", "oʻzbek o‘zbek", "o'zbek o'zbek"),
        ("en", "it&apos;s &quot;fine&amp;quot; &#233;t&#xE9;&nbsp;R&D", 'it \' s " fine " été r & d'),
        ("fr", "&Eacute;t&eacute; co&shy;op &unknown;", "été coop & unknown ;"),
        ("he", "צה״ל", "צה״ל"),
        ("en", "Windows™ 2² ½", "windows ™ 2² ½"),
        ("fr", "L’homme d'aujourd'hui, jusqu'à", "l ' homme d ' aujourd ' hui , jusqu ' à"),
        ("sw", "'Ng’ombe,'", "' ng'ombe , '"),
        ("en", "SKU-3, A12-XL 2.5 12:30 user/7.", "sku-3 , a12-xl 2 . 5 12:30 user/7 ."),
        ("en", "well-known 20-year-old and/or end.Next", "well - known 20 - year - old and / or end . next"),
        ("en", "🇩🇪🇫🇷👍🏽👩\u200d👩\u200d👧❤\ufe0flove", "🇩🇪 🇫🇷 👍🏽 👩\u200d👩\u200d👧 ❤ love"),
        ("fa", "می\u200cخوانم", "می\u200cخوانم"),
    ],
)
def test_spellings(lang, written, plain):
    assert tokens(written, lang) == plain.split()


@pytest.mark.parametrize(
    "words",
    [
        "我们 在 学校 学习 usb 技术 。",
        "今日 は テレビ を 見 ます 。",
        "ฉัน รัก ประเทศ ของ ฉัน",
        "ພາສາ ລາວ ເປັນ ພາສາ ທາງການ",
        "ភាសាខ្មែរ គឺជា ភាសា កំណើត",
        "မြန်မာဘာသာ စကား သည်",
    ],
)
def test_words_without_spaces_stay_as_stored_models_know_them(words):
    assert tokenize(words.replace(" ", "")) == words.split()


def test_other_dictionaries_are_refused(monkeypatch):
    monkeypatch.setattr(icu4py, "icu_version", "99.1")
    with pytest.raises(ImportError, match="pip install icu4py=="):
        segmenter._word_breaker.__wrapped__()


def test_the_words_tokenizer_stays_as_stored_models_know_it():
    assert tokenize("Don’t SKU-3 学校 a\xadb ﬁ I&amp;", "words") == [
        *["don", "’", "t", "sku", "-", "3", "学", "校", "a", "\xad", "b", "ﬁ", "i", "&", "amp", ";"]
    ]


@pytest.mark.parametrize(("rules", "digest"), [("unicode", "c5b4e6642253e919"), ("words", "56ca2d6ec5326375")])
def test_every_character_is_split_as_stored_models_know_it(rules, digest):
    """If this fails on a new release of Python, mend `characters`. Never change the digests."""
    code_points = [*range(0x20000), *range(0x20000, sys.maxunicode, 97)]
    found = [tokenize(f"A{chr(point)}\u0316b {chr(point)}\U0001f3fd", rules) for point in code_points]
    assert hashlib.sha256(json.dumps(found).encode()).hexdigest()[:16] == digest


def test_characters_newer_than_unicode_14_are_never_converted():
    """Unicode 16 gave U+A7CB a lower case, so Python 3.14 would change it where 3.11 does not."""
    assert characters._convert_as_unicode_14(lambda text: "x" * len(text), "AÉ\ua7cbB") == "xx\ua7cbx"
    assert tokenize("É\ua7cbB") == ["é\ua7cbb"]


def test_the_tokenizers_do_not_depend_on_the_regex_package():
    script = (
        "import sys; from multivec.base.text.tokenizers import *; tokenize(chr(233)); sys.exit('regex' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("rules", ["unicode", "turkic", "glottal", "words", "spaces"])
@quick
@given(text=texts)
def test_tokens_know_their_place(text, rules):
    found = locate(text, rules)
    assert [token.word for token in found] == tokenize(text, rules)
    assert all(token.spelling == text[token.start : token.end] != "" for token in found)
    assert [token.start for token in found] == sorted(token.start for token in found)


@quick
@given(st.text("aéİIůΣά한がぱ学 -'3", max_size=12))
def test_composed_and_decomposed_text_meet(text):
    assert tokenize(unicodedata.normalize("NFD", text)) == tokenize(text)


def test_a_model_hands_back_the_text_as_it_was_written():
    model = multivec.train(Text(["ışık yanıyor"], lang="tr"), dim=4, epochs=1)
    found = model.tokenize("Kü\xadçük IŞIK&amp;学校")
    assert found == [
        ("küçük", "Kü\xadçük", 0, 6),
        ("ışık", "IŞIK", 7, 11),
        ("&", "&amp;", 11, 16),
        ("学校", "学校", 16, 18),
    ]


def test_each_side_is_read_by_the_rules_of_its_language():
    model = multivec.train(Parallel([("I am", "Işık ILIK")] * 9, langs=("en", "tr")), dim=4, epochs=1)
    assert (sorted(model.words("en")), sorted(model.words("tr"))) == (["am", "i"], ["ılık", "ışık"])
    assert model.similarity("ILIK Işık", "ılık ışık", "tr") == pytest.approx(1)


def test_an_invisible_word_keeps_its_place_in_links(tmp_path):
    (tmp_path / "links").write_text("0-1 1-0 2-2\n" * 30)
    pairs = [("a \u200b b", "\xad x y")] * 30
    model = multivec.train(Parallel(pairs, langs=("en", "de"), links=tmp_path / "links"), dim=4, epochs=1)
    assert {i for i, _ in next(model.align(pairs))} <= {0, 2}


@pytest.mark.parametrize("unit", ["a-", "a", "1.", "&amp;", "学", "！", "a'", "\u200d"])
def test_time_grows_with_the_text_and_no_faster(unit):
    began = time.process_time()
    tokenize("é" + unit * 100_000)
    assert time.process_time() - began < 20  # the square would take hours


def test_ids_in_a_text_can_be_asked_for():
    model = multivec.train([f"SKU-{n % 9} SKU-{n % 7} SKU-{n % 5} SKU-{n % 4}" for n in range(300)], dim=8, epochs=1)
    assert model.nearest("SKU-3", k=1)[0][0].startswith("sku-")


def test_han_characters_lie_under_the_words():
    model = multivec.train(["学校 学生 老师 上课", "火车 汽车 司机 开车"] * 200, dim=16, seed=1)
    assert "学院" not in model and "卡车" not in model
    assert model.similarity("学院", "老师") > model.similarity("学院", "司机")
    assert model.similarity("卡车", "司机") > model.similarity("卡车", "老师")
