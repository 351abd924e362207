import itertools
import json
import pickle
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import multivec
from multivec import InputError, evaluation, sample
from multivec.data.io.parallel_documents import DocumentPairs
from multivec.jobs.pair import Paired, SentenceLink, constants
from multivec.jobs.pair.permutations import z_score

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def pair(first, second, model=None, **options):
    return multivec.pair(first, second, model, **{"lines": True, "progress": False} | options)


def numbers(links):
    return [(link.first, link.second) for link in links]


@pytest.fixture(scope="module")
def model(cipher):
    return cipher.train(cipher.pairs(3000, seed=5))


def edited(rows):
    """Some sentences are joined on either side, and some lost."""
    chance, sides, gold, rows = random.Random(0), ([], []), [], iter(rows)
    for row in rows:
        texts, draw, side = [[row[0]], [row[1]]], chance.random(), chance.randrange(2)
        if draw < 0.03:
            texts[side] = []
        elif draw < 0.2 and (more := next(rows, None)):
            texts = [[row[n], more[n]] if n == side else [f"{row[n]} {more[n]}"] for n in (0, 1)]
        gold.append(tuple(list(range(len(sides[n]) + 1, len(sides[n]) + len(texts[n]) + 1)) for n in (0, 1)))
        sides[0].extend(texts[0]), sides[1].extend(texts[1])
    return *sides, gold


@pytest.mark.parametrize("known", ["nothing", "model", "model, turned"])
def test_it_finds_joined_and_lost_sentences_in_another_script(cipher, model, known):
    first, second, gold = edited(cipher.pairs(500, lengths=(4, 30)))
    if "turned" in known:
        first, second, gold = second, first, [link[::-1] for link in gold]
    links = pair(first, second, None if known == "nothing" else model, langs=("xx", "aa")[:: -1 if "," in known else 1])
    assert evaluation.pairing(links, {links[0].document: gold}).f1 > 97
    assert [n for link in links for n in link.first] == list(range(1, len(first) + 1))
    assert [n for link in links for n in link.second] == list(range(1, len(second) + 1))


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("start", [0, 500, 1100])
def test_a_missing_chapter_is_far_from_the_diagonal(cipher, model, monkeypatch, side, start):
    monkeypatch.setattr(constants, "CELL_BUDGET", 0)
    sides = [[row[n] for row in cipher.pairs(1500)] for n in (0, 1)]
    right = list(zip(*sides, strict=True))
    del sides[side][start : start + 400], right[start : start + 400]
    assert len({*pair(*sides, model).pairs().texts()} ^ {*right}) < 5


@pytest.mark.parametrize(("size", "has_model"), [(200, True), (25, False), (10, True)])
def test_passages_in_another_order(cipher, model, size, has_model):
    rows = cipher.pairs(400, lengths=(8, 30))
    starts = random.Random(1).sample(range(0, 400, size), 400 // size)[::-1]
    order = [n for start in starts for n in range(start, start + size)]
    assert order != sorted(order)
    links = pair([row[0] for row in rows], [rows[n][1] for n in order], model if has_model else None)
    assert sum(link.first == [order[n - 1] + 1 for n in link.second] for link in links) > 394
    assert [n for link in links for n in link.first] == list(range(1, 401))
    assert sorted(n for link in links for n in link.second) == list(range(1, 401))


def test_reversed_sections_that_look_alike(cipher, model):
    table, rows = cipher.pairs(8, seed=3, lengths=(6, 10)), cipher.pairs(240, lengths=(8, 14))
    for start in range(0, 240, 24):
        for n, frame in enumerate(table, start):
            rows[n] = [f"{frame[side]} {rows[n][side]}" for side in (0, 1)]
    order = [n for start in range(216, -1, -24) for n in range(start, start + 24)]
    links = pair([row[0] for row in rows], [rows[n][1] for n in order], model)
    assert sum(link.first == [order[n - 1] + 1 for n in link.second] for link in links) > 235


def test_unlike_passages_get_no_pairs(cipher):
    rows, others = cipher.pairs(600, lengths=(4, 30)), cipher.pairs(40, seed=9, lengths=(4, 30))
    links = pair([row[0] for row in rows], [row[1] for row in rows[:300] + others + rows[350:]])
    assert sum(bool(link.second) for link in links if link.first and 300 < link.first[0] <= 350) <= 2


@pytest.mark.parametrize(("count", "has_model"), [(4, True), (60, False), (60, True), (700, False)])
def test_unrelated_documents_are_refused(cipher, model, count, has_model):
    sides = ([row[n] for row in cipher.pairs(count, seed=n, lengths=(4, 30))] for n in (0, 1))
    with pytest.raises(InputError, match="do not seem to translate each other"):
        pair(*sides, model if has_model else None)


@pytest.mark.parametrize("lines", [False, True])
def test_twenty_plain_sentences_are_enough_but_only_if_they_are_translated(lines):
    english, german = (path.read_text("utf-8").splitlines() for path in (sample.ENGLISH, sample.GERMAN))
    links = pair(english[:20], german[:20], lines=lines)
    assert numbers(links) == [([n], [n]) for n in range(1, 21)] and np.median([link.score for link in links]) > 0.8
    for unrelated in (german[20:40], german[19::-1]):
        with pytest.raises(InputError, match="do not seem to translate each other"):
            pair(english[:20], unrelated, lines=lines)


def test_the_z_score_is_that_among_all_permutations():
    scores = np.random.default_rng(0).normal(size=(5, 5))
    traces = [scores[:, order].trace() for order in itertools.permutations(range(5))]
    assert z_score(scores) == pytest.approx((scores.trace() - np.mean(traces)) / np.std(traces), 1e-4)


def test_a_few_sentences_are_only_as_sure_as_that_they_are_a_translation(cipher):
    def score(seed, other_seed):
        sides = (
            [row[n] for row in cipher.pairs(3, seed=own, lengths=(4, 30))] for n, own in enumerate((seed, other_seed))
        )
        try:
            return np.mean([link.score for link in pair(*sides) if link.first and link.second])
        except InputError:
            return 0

    assert np.mean([score(seed, seed) for seed in range(10)]) > 0.8
    assert np.mean([score(seed, seed + 10) for seed in range(10)]) < 0.3


def test_copies_and_empty_documents_are_refused():
    with pytest.raises(InputError, match="untranslated"):
        pair(["The dog sleeps."], ["The dog sleeps."])
    with pytest.raises(InputError, match="do not both have text"):
        pair(["The dog sleeps."], ["", " "])


def test_one_sentence_and_empty_lines():
    assert numbers(pair(["The dog sleeps."], ["", "Der Hund schläft."])) == [([1], [2])]


def test_paragraphs_decide_where_lengths_cannot():
    chance = random.Random(0)
    counts = [chance.randint(1, 3) for _ in range(60)]
    first = [
        " ".join(["Aaaa bbbb cccc dddd eeee ffff gggg."] * count + ["Aaaa bbbb."] * (n == 30))
        for n, count in enumerate(counts)
    ]
    second = [" ".join(["Жжжж зззз ииии кккк лллл мммм нннн."] * count) for count in counts]
    links = pair(first, second, lines=False)
    ends = {(sum(counts[: n + 1]) + (n >= 30), sum(counts[: n + 1])) for n in range(60)}
    cuts = zip(*np.cumsum([[len(link.first), len(link.second)] for link in links], axis=0).T.tolist(), strict=True)
    assert ends <= set(cuts)


@pytest.mark.parametrize("delay", [0, 12.5])
def test_subtitles_go_by_their_times(write, delay):
    def subtitles(name, starts, text):
        stamps = [[f"00:{int(t // 60):02}:{t % 60:06.3f}".replace(".", ",") for t in (at, at + 1)] for at in starts]
        return write(name, "".join(f"{n}\n{a} --> {b}\n{text}\n\n" for n, (a, b) in enumerate(stamps, 1)))

    starts = np.cumsum(np.random.default_rng(0).uniform(1.5, 8, 150))
    kept = [n for n in range(150) if n % 30 != 7]
    first, second = (
        subtitles("a.en.srt", starts, "Come here now."),
        subtitles("a.ru.srt", starts[kept] + delay, "Иди же сюда, друг."),
    )
    links = pair(first, second, lines=False)
    assert [(link.first[0], link.second[0]) for link in links if link.second] == [
        (n + 1, k) for k, n in enumerate(kept, 1)
    ]


def test_a_threshold_leaves_sentences_alone(cipher):
    first, second, _ = edited(cipher.pairs(150, lengths=(4, 30)))
    every, sure = pair(first, second), pair(first, second, threshold=0.9999)
    expected = [link for link in every if link.first and link.second and link.score >= 0.9999]
    assert [link for link in sure if link.first and link.second] == expected and len(sure) > len(every)
    assert sum(len(link.first) for link in sure) == len(first)


@pytest.fixture
def folders(write, tmp_path):
    for lang, path in (("en", sample.ENGLISH), ("de", sample.GERMAN)):
        lines = path.read_text("utf-8").splitlines()
        write(f"{lang}/a.txt", "\n".join(lines[:80]))
        write(f"{lang}/more/b.html", "".join(f"<p>{line}" for line in lines[80:160]))
        write(f"{lang}/logo.png", b"\x89PNG\0\0\0\0")
        write(f"{lang}/other.txt", "\n".join(lines[160:240] if lang == "en" else lines[240:320]))
    write("en/alone.md", "No twin.")
    return tmp_path / "en", tmp_path / "de"


def test_folders(folders, capsys):
    with pytest.warns(UserWarning) as warned:
        links = pair(*folders, lines=False, progress=True)
    assert "alone.md" in str(warned[0].message) and "other.txt" in str(warned[1].message) and len(warned) == 2
    assert {link.document for link in links} == {"a.txt", "more/b.html"} and links.langs == ("en", "de")
    assert len({*links.pairs().texts()} & {*multivec.Parallel(sample.ENGLISH, sample.GERMAN).texts()}) > 150
    assert links.files == [tuple(str(folder / name) for folder in folders) for name in ("a.txt", "more/b.html")]
    assert "{} and {}: 80 pairs, 0 without".format(*links.files[0]) in capsys.readouterr().err


@pytest.mark.parametrize(
    ("names", "sides", "expected"),
    [
        ("x/a.en.txt x/a.de.txt x/b.txt x/b.de.txt", "x x", "a.en.txt b.txt a.de.txt b.de.txt"),
        ("x/a.en.txt x/a.txt x/a.de.txt x/b.en.txt x/b.txt", "x x", "a.en.txt b.en.txt a.de.txt b.txt"),
        ("x/a.en.txt x/a.fr.txt x/b.txt y/a.de.txt y/b.txt", "x y", "a.en.txt b.txt a.de.txt b.txt"),
        ("x/a.en x/Makefile x/build.sh x/run.pl y/a.de y/Makefile y/build.sh y/run.pl", "x y", "a.en a.de"),
        ("x/one x/logo.png y/one", "x y", "one one"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_documents_of_a_folder(write, tmp_path, names, sides, expected):
    for name in names.split():
        write(name, "text")
    first, second = DocumentPairs(*(tmp_path / side for side in sides.split()), ("en", "de")).paths
    assert [Path(path).name for path in first + second] == expected.split()


def test_one_folder_with_several_languages(write, tmp_path):
    for lang, text in (("en", "I have 25 dogs."), ("de", "Ich habe 25 Hunde."), ("fr", "J'ai 25 chiens.")):
        write(f"a.{lang}.html", text)
    assert pair(tmp_path, tmp_path, langs="fr,de", lines=False)[0][4:] == ("J'ai 25 chiens.", "Ich habe 25 Hunde.")
    with pytest.raises(InputError, match="--langs"):
        pair(tmp_path, tmp_path)


@pytest.mark.parametrize(
    ("names", "folders"),
    [("en/a_en.txt de/a_de.txt", "en de"), ("en/a.html de/a.de.html", "en de"), ("x/a.html x/a.de.html", "x x")],
)
def test_a_mark_on_some_names_only(write, tmp_path, names, folders):
    for name, text in zip(names.split(), ("I have 25 dogs.", "Ich habe 25 Hunde."), strict=True):
        write(name, text)
    write(f"{folders.split()[0]}/README.txt", "Read me.")
    with pytest.warns(UserWarning, match="README"):
        assert len(pair(*(tmp_path / name for name in folders.split()), langs="en,de", lines=False)) == 1


def test_clean_and_terms_take_the_json(tmp_path):
    pairs = list(multivec.Parallel(sample.ENGLISH, sample.GERMAN).texts())
    rows = [*pairs[:300], ("The dog is a dog.", ""), pairs[0]]
    Paired([SentenceLink("a", [1], [1], 1.0, *row) for row in rows], ("en", "de")).save(tmp_path / "a.json")
    corpus = multivec.Parallel(tmp_path / "a.json", langs=("en", "de"))
    assert multivec.terms(corpus) == multivec.terms(multivec.Parallel([*pairs[:300], pairs[0]], langs=("en", "de")))
    (cleaned := multivec.clean(corpus)).save(tmp_path / "b.json")
    assert not cleaned.kept[-1] and len(json.loads((tmp_path / "b.json").read_bytes())) == cleaned.kept.sum()


TEXTS = [
    '"Hello," she said.',
    "a < b & c",
    '"',
    "One, two; three | four.",
    "你好。再见。",
    "12",
    '"Quoted"',
    "Last one.",
]


@pytest.mark.parametrize("langs", [("en", "de"), ("src", "tgt")])
@pytest.mark.parametrize("names", ["a.tmx", "a.tsv", "a.csv", "a.xlsx", "a.json", "a.jsonl", "a.1 a.2", "a.tsv.gz"])
def test_every_output_reads_back(tmp_path, names, langs):
    pairs = list(zip(TEXTS, TEXTS[::-1], strict=True))
    links = [SentenceLink(f"my file {n // 2}.txt", [n], [n], 0.9, *texts) for n, texts in enumerate(pairs, 1)]
    paired, paths = (
        Paired([*links, SentenceLink("a", [9], [], 0.5, "Alone.", "")], langs),
        [tmp_path / n for n in names.split()],
    )
    if names == "a.tmx" and langs[0] == "src":
        with pytest.raises(InputError, match="--langs"):
            paired.save(*paths)
        return
    paired.save(*paths)
    assert [texts for texts in multivec.Parallel(*paths).texts() if all(texts)] == pairs


def test_scores_do_not_hide_duplicates_from_clean(tmp_path, cipher, model):
    texts = cipher.pairs(1)[0][:2]
    Paired([SentenceLink("a", [n], [n], n / 10, *texts) for n in (1, 2)], ("xx", "aa")).save(tmp_path / "a.tsv")
    assert multivec.clean(multivec.Parallel(tmp_path / "a.tsv", langs=("xx", "aa")), model).counts == {"duplicate": 1}


def test_the_result_prints_pickles_and_makes_a_data_frame():
    links = [SentenceLink("a", [1, 2], [1], 0.9, "A. B.", "C."), SentenceLink("a", [], [2], 0.5, "", "D.")]
    paired = Paired(links, ("en", "de"))
    assert repr(paired) == "<multivec.Paired, en to de: 1 pairs, 1 sentences without a partner>"
    copy = pickle.loads(pickle.dumps(paired))
    assert (type(copy), type(copy[0]), copy, copy.langs) == (Paired, SentenceLink, links, ("en", "de"))
    assert pd.DataFrame(paired).to_dict("records") == [link._asdict() for link in links]


def test_the_advice_for_unrelated_documents_names_only_what_could_help(cipher):
    sides = [[row[n] for row in cipher.pairs(60, seed=n, lengths=(4, 30))] for n in (0, 1)]
    with pytest.raises(InputError, match="--model"):
        pair(*sides)
    with pytest.raises(InputError, match=r"right files$"):
        pair(sides[0], sides[0])


def test_evaluation(write, tmp_path):
    found = [("a.de", [1], [1]), ("a.de", [2], []), ("a.de", [3], [2]), ("a.de", [4], [3])]
    path = write("links.json", json.dumps([dict(zip(SentenceLink._fields, link, strict=False)) for link in found]))
    gold = write("gold/a.gold", "[0]:[0]\r\n[1]:[]\r\n\r\n[2, 3]:[1,2]:0.3\r\n")
    assert evaluation.pairing(path, gold) == evaluation.pairing(found, gold.parent)
    assert (evaluation.pairing(path, gold).precision, evaluation.pairing(path, gold).recall) == (50, 50)
    write("gold/left-out.gold", "[0]:[0]\n[1]:[1]\n")
    assert evaluation.pairing(path, gold.parent).recall == 25
    with pytest.raises(InputError, match="line 2"):
        evaluation.pairing(path, write("bad.gold", "[0]:[0]\n1-1\n"))


def test_documents_of_one_name_in_two_folders_get_different_ids(write):
    sides = [
        [write(f"{lang}/{folder}/a.txt", path.read_text("utf-8")) for folder in "xy"]
        for lang, path in (("en", sample.ENGLISH), ("de", sample.GERMAN))
    ]
    assert {link.document for link in multivec.pair(*sides, lines=True, progress=False)} == {"x/a.txt", "y/a.txt"}


def test_one_folder_may_be_spelt_in_two_ways(write, tmp_path, monkeypatch):
    paths = [write(name, "text") for name in ("book/a.txt", "book/a.de.txt")]
    monkeypatch.chdir(tmp_path)
    [[first], [second]] = DocumentPairs("book", tmp_path / "book", ("en", "de")).paths
    assert paths[0].samefile(first) and paths[1].samefile(second)
