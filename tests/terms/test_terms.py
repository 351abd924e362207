import json
import pickle
import random
from itertools import permutations, product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import etree

import multivec
from multivec import InputError, Parallel, sample
from multivec.base.text.lines import Lines
from multivec.base.text.tokenizers import tokenize
from multivec.jobs.terms import Glossary, Term, constants
from multivec.jobs.terms.boundaries import Occurrences
from multivec.jobs.terms.dictionaries import Analogies
from multivec.jobs.terms.japanese import continues_japanese_word
from multivec.jobs.terms.links import AlignedSide
from multivec.jobs.terms.sides import TokenizedSide
from multivec.jobs.terms.spans import Spans
from multivec.jobs.terms.token_classes import tag

NOUNS = {
    "layer": "Ebene",
    "table": "Tabelle",
    "page": "Seite",
    "file": "Datei",
    "line": "Linie",
    "print range": "Druckfläche",
    "status bar": "Statuszeile",
    "point of view": "Perspektive",
    "e-mail address": "E-Mail-Adresse",
    "PDF font": "PDF-Schrift",
    "Option": "Option",
    "fileName": "Dateikennung",
}
VERBS = {"delete": "löschen", "open": "öffnen", "save": "speichern", "check": "prüfen", "move": "verschieben"}


def memory():
    chance, pairs = random.Random(0), []
    for _ in range(1500):
        (noun, name), (other, second), (verb, action) = (
            *chance.sample([*NOUNS.items()], 2),
            chance.choice([*VERBS.items()]),
        )
        pairs.append(
            chance.choice(
                [
                    (noun[0].upper() + noun[1:], name),
                    (f"_{verb.title()} {noun[0].upper() + noun[1:]}", f"{name} _{action}"),
                    (f"You can {verb} the {noun} in the {other}.", f"Sie können die {name} in der {second} {action}."),
                    (f"Cannot {verb} the {noun} %s.", f"Kann die {name} %s nicht {action}."),
                    (f"The {noun} is in the <b>{other}</b>.", f"Die {name} ist in der <b>{second}</b>."),
                ]
            )
        )
    return pairs + [("All layers", "Alle Ebenen"), ("Layers", "Ebenen")] * 5 + [("Table", "Tafel")] * 90


@pytest.fixture(scope="module")
def glossary():
    return multivec.terms(Parallel(memory(), langs=("en", "de")), progress=False)


def best(glossary):
    return {entry.term: entry.translation for entry in reversed(glossary)}


def test_terms_come_in_their_own_case_and_form(glossary):
    expected = {term: name for term, name in NOUNS.items() if term not in ("Option", "fileName")} | VERBS
    assert {term: best(glossary).get(term) for term in expected} == expected


def test_function_words_fragments_identifiers_inflections_and_copies_are_left_out(glossary):
    unwanted = {
        "the",
        "in",
        "can",
        "bar",
        "print",
        "mail address",
        "filename",
        "option",
        "layers",
        "open the file",
        "s",
    }
    assert not unwanted & {entry.term.lower() for entry in glossary}


def test_an_entry_has_its_evidence(glossary):
    first, second = (entry for entry in glossary if entry.term == "table")
    assert (first.translation, second.translation, second.count) == ("Tabelle", "Tafel", 90)
    assert 1 > first.score + second.score > 0.95 and first[4:] in memory() and "Tabelle" in first.example_translation


def test_the_other_direction_and_a_model():
    model = multivec.train(Parallel(memory(), langs=("en", "de")), epochs=1, progress=False)
    found = best(multivec.terms(Parallel([pair[::-1] for pair in memory()], langs=("de", "en")), model, progress=False))
    assert (found["Druckfläche"], found["Ebene"]) == ("print range", "layer") and not {"die", "der"} & found.keys()


def test_looking_terms_up():
    with pytest.warns(UserWarning, match="no translation for 1 of the terms.*unicorn"):
        found = multivec.terms(memory(), words=["Status Bar", "unicorn", "option", "status bar"], progress=False)
    assert [entry[:2] for entry in found] == [("status bar", "Statuszeile"), ("Option", "Option")]


def test_a_script_without_spaces():
    nouns = {
        "file": "ファイル",
        "image": "画像",
        "toolbar": "ツールバー",
        "line": "線",
        "color": "色",
        "page": "ページ",
    }
    verbs = {"delete": "削除", "print": "印刷", "edit": "編集", "save": "保存", "move": "移動"}
    pairs = [(f"{v} the {n}.", f"{nouns[n]}を{verbs[v]}します。") for n in nouns for v in verbs]
    pairs += [(word + sign, name + sign) for word, name in (nouns | verbs).items() for sign in ("", ":", "...", "?")]
    pairs += [(f"the {noun} {n}", f"{name} {n}") for noun, name in nouns.items() for n in range(9)]
    assert best(multivec.terms(Parallel(pairs, langs=("en", "ja")), progress=False)) == nouns | verbs


def test_a_term_is_spelt_as_the_texts_write_it():
    more = [(f"Type ip or id in the {noun}.", f"Tippen Sie ip oder id in der {name}.") for noun, name in NOUNS.items()]
    more = more * 3 + [("IP address", "IP-Adresse"), ("Group ID", "Gruppen-ID"), ("Page Table", "Seitentabelle")] * 9
    found = multivec.terms([*memory(), *more], progress=False)
    assert set(more[-3:]) <= best(found).items()
    assert all(entry[side] in str([*memory(), *more]) for entry in found for side in (0, 1))


def with_each_noun(*patterns):
    """Each pair of patterns, filled with each noun, in a memory that shows which words negate."""
    patterns = [*patterns, *[("The {} is not here.", "Die {} ist nicht hier.")] * 9]
    return memory() + [(a.format(noun), b.format(name)) for a, b in patterns for noun, name in NOUNS.items()]


def test_a_translation_keeps_its_negation():
    pairs = with_each_noun(("{} unreachable", "{} nicht erreichbar"), ("Unsupported {}", "Nicht unterstützte {}"))
    found = {term.lower(): name.lower() for term, name in best(multivec.terms(pairs, progress=False)).items()}
    assert (found["unreachable"], found["unsupported"]) == ("nicht erreichbar", "nicht unterstützte")


@pytest.mark.parametrize("step", [1, -1])
def test_no_entry_says_the_opposite(step):
    pairs = with_each_noun(("{} not found", "{} verschollen"), ("{} unreachable", "{} nicht erreichbar"))
    found = multivec.terms([pair[::step] for pair in pairs], progress=False)
    assert not {("found", "verschollen"), ("unreachable", "erreichbar")} & {entry[:2][::step] for entry in found}


def test_a_negation_that_the_terms_frame_explains_is_not_taken_in():
    pairs = with_each_noun(("Failed to load the {}.", "Die {} wurde nicht geladen."))
    assert "nicht" not in best(multivec.terms(pairs, progress=False)).get("load", "")


def occurrences_of(term, lines):
    """`lines` has the term's line, its translation's, and for each word of that the position that it is linked to."""
    sides = []
    for texts, links in (([a for a, _, _ in lines], None), ([b for _, b, _ in lines], [c for _, _, c in lines])):
        words, tokens = np.unique(" ".join(texts).split(), return_inverse=True)
        partners = np.concatenate(links) if links else np.full(len(tokens), -1)
        forms, spaced = Lines.of_lengths(tokens, [len(text.split()) for text in texts]), np.ones(len(tokens), bool)
        ids = np.arange(len(words))
        sides.append(AlignedSide([*words], ids, [*words], ids, forms, spaced, False, partners, partners, partners))
    starts = np.flatnonzero(sides[0].matching(term))
    source, target = tag(sides)
    return Occurrences(Spans(starts, starts + 1), np.zeros_like(starts), source, target), target.lines.starts[:-1]


def test_a_neighbour_is_taken_in_unless_it_translates_another_word():
    lines = [(f"touchscreen {word}", f"écran tactile {word}", [-1, 0, 1]) for word in ("one", "two", "three")]
    occurrences, starts = occurrences_of("touchscreen", lines)
    assert np.array_equal(occurrences.extend(Spans(starts + 1, starts + 2)), [starts, starts + 2])
    occurrences, starts = occurrences_of("touch", [("touch screen", "écran tactile", [1, 0])] * 3)
    assert np.array_equal(occurrences.extend(Spans(starts + 1, starts + 2)), [starts + 1, starts + 2])


JAPANESE = {
    "hexadecimal": "16 進",
    "binary": "2進数",
    "encryption": "暗号化",
    "Arabic": "アラビア語",
    "height": "高さ",
    "broken": "壊れた",
    "notable": "特記すべき",
    "tips": "ティップス",
    "GUI": "GUI 環境",
    "line": "行",
    "image": "画像",
}


def japanese_memory():
    """No term is a unit by itself, so that links must find it."""
    verbs = {"delete": "削除", "print": "印刷", "edit": "編集", "save": "保存", "move": "移動", "show": "表示"}
    pairs = [(f"{v} the {n}.", f"{name}を{verbs[v]}します。") for n, name in JAPANESE.items() for v in verbs] * 2
    pairs += [(f"{v}.", f"{name}。") for v, name in verbs.items()] * 3
    pairs += [(f"the {a} and the {b}", f"{JAPANESE[a]}と{JAPANESE[b]}") for a, b in permutations(JAPANESE, 2)]
    pairs += [(f"{v} {n} line.", f"{n} 行を{verbs[v]}します。") for n in range(3, 9) for v in verbs]
    pairs += [(f"{v} the gui.", f"gui を{verbs[v]}します。") for v in [*verbs][:2]]
    return pairs + [(f"{v} it.", f"{name}化します。") for v, name in verbs.items()] * 3


def test_japanese_words_are_whole():
    found = multivec.terms(Parallel(japanese_memory(), langs=("en", "ja")), words=[*JAPANESE], progress=False)
    assert [entry.translation for entry in found] == [*JAPANESE.values()]


def test_japanese_terms_are_whole():
    found = best(multivec.terms(Parallel([pair[::-1] for pair in japanese_memory()], langs=("ja", "en"))))
    assert found["16 進"] == "hexadecimal" and not found.keys() & {"進", "進数", "暗号", "アラビア", "高", "壊"}


@pytest.mark.parametrize(
    "words",
    [
        "暗号化 を 初期化 する",
        "アラビア語 の 高さ が 壊れた",
        "特記すべき ファイル は 見つかり ま せん",
        "大きさ が 発生 しました",
        "注意 深く 定義 さ れ た 行 ごと に",
        "我们 的 数据",
    ],
)
def test_pieces_of_japanese_words(words):
    tokens = tokenize(words.replace(" ", ""))
    numbers, none = np.arange(len(tokens)), np.zeros(len(tokens), bool)
    side = TokenizedSide(tokens, numbers, tokens, numbers, Lines.of_lengths(numbers, [len(tokens)]), none, False)
    inside = continues_japanese_word(side, numbers > 0, ~side.matching("[をのがはにされた]"))
    assert "".join(" " * (not at) + token for token, at in zip(tokens, inside.tolist(), strict=True)).strip() == words


def test_an_adjective_loses_the_ending_that_its_noun_gave_it():
    more = [(f"A stable {noun} helps.", f"Eine stabile {name} hilft.") for noun, name in NOUNS.items()] * 3
    more.append(("It is firm.", "Es ist stabil."))
    assert best(multivec.terms(Parallel([*memory(), *more], langs=("en", "de")), progress=False))["stable"] == "stabil"


def test_an_english_adjective_has_no_ending_to_lose():
    more = [(f"A digital {noun} helps.", f"Eine numerische {name} hilft.") for noun, name in NOUNS.items()] * 3
    pairs = [pair[::-1] for pair in [*memory(), *more, ("It is the digit.", "Es ist die Ziffer.")]]
    assert best(multivec.terms(pairs, progress=False))["numerische"] == "digital"


@pytest.mark.parametrize("pairs", [[("a", "b")], [("1", "2"), ("", "")], [("dog", "Hund")]])
def test_next_to_nothing(pairs):
    assert multivec.terms(pairs, progress=False) == []


@pytest.mark.parametrize("words", [None, ["dog"]])
@pytest.mark.parametrize("pairs", [[("", "Hund")] * 3, [("dog", " ")] * 3, [("dog", ""), ("", "Hund")]])
def test_a_memory_with_an_empty_side_is_refused(cipher_model, pairs, words):
    for model in (None, cipher_model):
        with pytest.raises(InputError, match="no pair with words on both sides"):
            multivec.terms(pairs, model, words=words, progress=False)


KOREAN = {"kernel": "커널", "program": "프로그램", "module": "모듈", "file": "파일", "user": "사용자", "button": "버튼"}


def korean_memory():
    verbs = {"install": "설치", "check": "확인", "delete": "삭제", "select": "선택", "use": "사용", "save": "저장"}
    frames = [
        ("Please {v} the {n}.", "{n}을 {v}하십시오."),
        ("The {n} is needed to {v}.", "{v}하려면 {n}이 필요합니다."),
        ("You cannot {v} this {n}.", "이 {n}은 {v}할 수 없습니다."),
        ("We {v} the name of the {n}.", "{n}의 이름을 {v}합니다."),
        ("We {v} errors in the {n}.", "{n}에서 오류를 {v}합니다."),
    ]
    pairs = [
        (english.format(n=noun, v=verb), korean.format(n=KOREAN[noun], v=verbs[verb]))
        for noun, verb, (english, korean) in product(KOREAN, verbs, frames)
    ]
    return pairs + [(f"List of {noun} types", f"{name} 종류 목록") for noun, name in KOREAN.items()]


@pytest.mark.parametrize("step", [1, -1])
def test_endings_are_learned_for_a_language_without_a_dictionary(step):
    found = multivec.terms([pair[::step] for pair in korean_memory()], k=1, progress=False)
    assert KOREAN.items() <= {entry[:2][::step] for entry in found}


@pytest.fixture(scope="module")
def czech_glossary():
    """No noun has its base form. "Data" looks like a form of "datum", and "nedostupný" like one of "dostupný"."""
    nouns = {
        "kernel": ("jádra", "jádrem", "jádru"),
        "card": ("karty", "kartou", "kartě"),
        "network": ("sítě", "sítí", "síti"),
        "disk": ("disku", "diskem", "disku"),
        "data": ("dat", "daty", "datech"),
        "unavailable": ("nedostupného", "nedostupným", "nedostupném"),
        "date": ("datum",) * 3,
    }
    frames = [("without the {}", "bez {}"), ("with the {}", "s {}"), ("about the {}", "o {}")]
    pairs = [
        (f"{english.format(noun)} {number}", f"{czech.format(form)} {number}")
        for number in range(4)
        for noun, forms in nouns.items()
        for (english, czech), form in zip(frames, forms, strict=True)
    ]
    return multivec.terms(Parallel(pairs, langs=("en", "cs")), progress=False)


def test_forms_are_counted_together_and_cited_as_their_lemma(czech_glossary):
    expected = {("kernel", "jádro", 12), ("card", "karta", 12), ("network", "síť", 12), ("disk", "disk", 12)}
    assert expected <= {entry[:3] for entry in czech_glossary}


def test_a_frequent_plural_is_cited_in_the_singular():
    pairs = []
    for number, (noun, stem) in product(range(25), [("symptom", "симптом"), ("virus", "вирус"), ("test", "тест")]):
        plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
        pairs += [
            (f"about the {plural} {number}", f"про {stem}ы {number}"),
            (f"without the {plural} {number}", f"без {stem}ов {number}"),
            (f"with the {noun} {number}", f"с {stem}ом {number}"),
        ]
    found = multivec.terms(Parallel(pairs, langs=("en", "ru")), words=["symptom"], progress=False)
    assert found[0].translation == "симптом"


@pytest.mark.parametrize("langs", [None, ("en", "de")])
def test_a_note_asks_for_the_languages_only_if_they_have_no_names(capsys, langs):
    multivec.terms(Parallel([("the dog", "der Hund"), ("the cat", "die Katze")], langs=langs), progress=True)
    assert ("--langs" in capsys.readouterr().err) == (langs is None)


@pytest.mark.parametrize("nouns", [{"data": "Daten"}, {"data": "Daten", "date": "Datum", "credential": "Zugangsdaten"}])
def test_a_noun_that_only_looks_inflected_keeps_its_form(nouns):
    frames = [("Open the {}.", "Die {} öffnen."), ("The {} is in the file.", "Die {} ist in der Datei.")]
    pairs = [(a.format(noun), b.format(name)) for a, b in frames for noun, name in nouns.items()]
    pairs = [pair for pair in pairs for _ in range(3 if "credential" in pair[0] else 12)]
    found = multivec.terms(Parallel(memory()[:300] + pairs, langs=("en", "de")), words=[*nouns], progress=False)
    assert best(found) == nouns


def test_a_word_that_the_dictionary_lacks_gets_a_lemma_by_analogy():
    listed = {f"{stem}aci": f"{stem}ace" for stem in ("instal", "oper", "inform", "aplik", "kombin")}
    assert Analogies(listed).lemmas("relaci") == [("relace", True)]
    assert Analogies(listed | {"ptaci": "ptaci", "vojaci": "vojak"}).lemmas("relaci")[0] == ("relace", False)
    assert Analogies(listed).lemmas("disk") == []


def test_a_lemma_that_means_something_else_is_not_taken(czech_glossary):
    found = best(czech_glossary)
    assert found["unavailable"] == "nedostupný" and found["date"] == "datum" and found["data"] == "data"


@pytest.mark.parametrize("words", [None, ["3D printer", "CO2 tax", "COVID-19 vaccine"]])
def test_a_term_may_have_digits(words):
    terms = {"3D printer": "3D-Drucker", "CO2 tax": "CO2-Steuer", "COVID-19 vaccine": "COVID-19-Impfung"}
    frames = [("The {} is in the file.", "Die {} ist in der Datei."), ("Open the {}.", "Die {} öffnen."), ("{}", "{}")]
    pairs = [(a.format(term), b.format(name)) for a, b in frames * 2 for term, name in terms.items()]
    assert terms.items() <= best(multivec.terms(memory()[:300] + pairs, words=words, progress=False)).items()


def test_nouns_rank_above_a_more_frequent_adjective():
    more = [(f"A new {noun} helps.", f"Eine neue {name} hilft.") for noun, name in NOUNS.items()] * 9
    found = [entry.term for entry in multivec.terms(memory()[:300] + more, progress=False)]
    assert max(found.index(noun) for noun in ("layer", "page", "status bar")) < found.index("new")


def test_a_translation_that_mostly_belongs_to_another_term_scores_low():
    more = [("Sheet", "Tabelle")] * 4 + [("Footer", "Fußzeile")] * 4
    sheet, footer = multivec.terms(memory()[:300] + more, words=["sheet", "footer"], progress=False)
    assert sheet.count == footer.count == 4 and sheet.score < 0.1 and footer.score == 4 / 6


@pytest.mark.parametrize(("limit", "value"), [("MAX_PAIRS", 200), ("MAX_CHARACTERS", 8000)])
def test_a_large_corpus_is_sampled_but_keeps_the_terms_that_are_asked_for(monkeypatch, limit, value):
    monkeypatch.setattr(constants, limit, value)
    pairs = [*memory(), ("Footer", "Fußzeile")]
    footer, page = multivec.terms(pairs, words=["footer", "page"], progress=False)
    assert footer.translation == footer.example_translation == "Fußzeile" and "Seite" in page.example_translation
    assert page.count < 0.8 * sum(target.count("Seite") for _, target in pairs)


def test_a_sample_keeps_a_term_that_is_also_part_of_a_common_word(monkeypatch):
    monkeypatch.setattr(constants, "MAX_PAIRS", 200)
    monkeypatch.setattr(constants, "PAIRS_PER_REQUESTED_TERM", 5)
    [age] = multivec.terms([*memory(), ("Age", "Alter")], words=["age"], progress=False)
    assert (age.translation, age.count) == ("Alter", 1)


def test_terms_are_the_same_when_they_are_built_in_runs(monkeypatch):
    whole = multivec.terms(memory(), progress=False)
    monkeypatch.setattr("multivec.jobs.terms.entries._MIN_RUN_SPANS", 1)
    assert multivec.terms(memory(), progress=False) == whole


def test_a_small_memory_lists_no_function_words():
    pairs = Parallel(sample.GERMAN, sample.ENGLISH)
    found = {entry.term.lower() for entry in multivec.terms(pairs, progress=False)}
    assert "hund" in found and not found & {"der", "die", "ein", "und", "ist", "nicht", "ich", "wir", "mein", "mit"}


def test_a_glossary_prints_pickles_and_makes_a_data_frame():
    rows = [Term(word, name, 3, 0.75, f"a {word}", f"ein {name}") for word, name in VERBS.items()]
    glossary = Glossary(rows, ("en", "de"))
    assert repr(glossary) == (
        "<multivec.Glossary, en to de: 5 rows, 'delete' = 'löschen', 'open' = 'öffnen', 'save' = 'speichern', ...>"
    )
    assert repr(Glossary([], ("en", "de"))) == "<multivec.Glossary, en to de: 0 rows>"
    copy = pickle.loads(pickle.dumps(glossary))
    assert (type(copy), type(copy[0]), copy, copy.langs) == (Glossary, Term, rows, ("en", "de"))
    assert pd.DataFrame(glossary).to_dict("records") == [row._asdict() for row in rows]


def test_files(glossary, tmp_path):
    for kind in ("tbx", "xlsx", "tsv", "json"):
        glossary.save(tmp_path / f"terms.{kind}")
    entries = etree.parse(tmp_path / "terms.tbx").findall("text/body/termEntry")
    assert [entry.xpath("langSet[@xml:lang='en']/tig/term/text()") for entry in entries] == [
        [t] for t in dict.fromkeys(e.term for e in glossary)
    ]
    assert [term for entry in entries for term in entry.xpath("langSet[@xml:lang='de']/tig/term/text()")] == [
        e.translation for e in glossary
    ]
    header, first, *_ = openpyxl.load_workbook(tmp_path / "terms.xlsx").active.values
    assert header[:4] == ("term", "translation", "count", "score") and first[:3] == glossary[0][:3]
    assert (tmp_path / "terms.tsv").read_text("utf-8").split("\t")[:3] == list(map(str, glossary[0][:3]))
    assert json.loads((tmp_path / "terms.json").read_bytes()) == [entry._asdict() for entry in glossary]
    with pytest.raises(InputError, match="TBX must name its languages"):
        type(glossary)(glossary, ("src", "tgt")).save(tmp_path / "other.tbx")
