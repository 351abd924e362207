import subprocess
import sys
import tracemalloc
import warnings
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

import multivec
from multivec.base.errors import InputError
from multivec.base.system import files
from multivec.base.system.threads import in_order
from multivec.base.text.block import TextBlock
from multivec.base.text.scan import scan_packed
from multivec.base.text.tokenizers import tokenize
from multivec.data.io import blocks
from multivec.data.io.naming import name_languages
from multivec.data.io.sources import Parallel, Text
from multivec.engines.corpus import counting
from multivec.engines.corpus.encode import encode
from multivec.engines.corpus.spill import Spill


@pytest.fixture
def run(tmp_path_factory):
    def run(*sources, tokenizer=None, threads=2, max_words=10**6, links=None):
        folder = tmp_path_factory.mktemp("scratch")
        return encode(
            name_languages(sources), folder, tokenizer=tokenizer, threads=threads, max_words=max_words, links=links
        )

    return run


@pytest.fixture
def block_size(monkeypatch):
    def choose(size):
        monkeypatch.setattr(files, "BLOCK_SIZE", size)
        monkeypatch.setattr(blocks, "BLOCK_SIZE", size)

    return choose


def zipf_lines(count, seed=0):
    random = np.random.default_rng(seed)
    shapes = ["w{}", "W{},", "«Слово{}»", "字{}"]
    return [
        " ".join(shapes[rank % 4].format(rank // 2) for rank in random.zipf(1.2, random.integers(12)))
        for _ in range(count)
    ]


def by_line(side, values):
    return [values[begin:end].tolist() for begin, end in pairwise(side.lines.starts)]


def decoded(corpus, side):
    words = [*corpus.vocabularies[side.lang].words, None]
    return [[words[token] for token in line] for line in by_line(side, side.lines.tokens)]


@pytest.mark.parametrize("tokenizer", ["words", "spaces"])
def test_ids_and_counts_match_a_plain_count(run, block_size, tmp_path, tokenizer):
    block_size(2000)
    lines = zipf_lines(500)
    (tmp_path / "corpus.txt").write_text("\n".join(lines) + "\n", "utf-8")
    corpus = run(Text(tmp_path / "corpus.txt", lang="en"), tokenizer=tokenizer)
    expected = [tokenize(line, tokenizer) for line in lines]
    vocabulary, (side,) = corpus.vocabularies["en"], corpus.parts[0].sides
    assert decoded(corpus, side) == expected
    assert dict(zip(vocabulary.words, vocabulary.counts, strict=True)) == Counter(t for line in expected for t in line)
    in_lines = Counter(token for line in expected for token in set(line))
    assert dict(zip(vocabulary.words, vocabulary.document_frequency, strict=True)) == in_lines
    assert vocabulary.lines == 500
    assert (np.diff(vocabulary.counts) <= 0).all()
    assert (side.lines.tokens.dtype, side.lines.starts.dtype, side.lines.tokens.flags.writeable) == (
        np.int32,
        np.int64,
        False,
    )


@pytest.mark.parametrize("max_words", [40, 10**6])
def test_threads_blocks_and_counting_memory_change_nothing(run, block_size, monkeypatch, max_words):
    def result(threads, size, memory):
        block_size(size)
        monkeypatch.setattr(counting, "PASS_BYTES", memory)
        with warnings.catch_warnings(action="ignore"):
            corpus = run(Text(zipf_lines(400), lang="en"), threads=threads, max_words=max_words)
        vocabulary, tokens = corpus.vocabularies["en"], corpus.parts[0].sides[0].lines.tokens
        return vocabulary.words, vocabulary.counts.tolist(), vocabulary.document_frequency.tolist(), tokens.tolist()

    assert result(1, 1 << 20, 1 << 30) == result(3, 700, 1 << 30) == result(2, 1500, 5000)


def test_a_word_larger_than_the_counting_memory_is_counted(run, monkeypatch):
    monkeypatch.setattr(counting, "PASS_BYTES", 5000)
    assert run(Text(["b a a " + "x" * 9000], lang="en")).vocabularies["en"].counts.tolist() == [2, 1, 1]


def test_words_past_the_cap_keep_their_place(run):
    with pytest.warns(UserWarning, match="4 distinct words.*2 most frequent.*max_words"):
        corpus = run(Text(["a b c", "", "a d a b"]), max_words=2)
    assert decoded(corpus, corpus.parts[0].sides[0]) == [["a", "b", None], [], ["a", None, "a", "b"]]


def test_sources_share_languages_however_they_are_spelt(run):
    pairs = Parallel([("A dog", "Ein Hund")], langs=("en", "de"), ids=["x"])
    corpus = run(pairs, Text(iter(["dog", ""]), lang="EN_us"), Text([["Hund"]], lang="de"))
    assert list(corpus.vocabularies) == ["en", "de"]
    english = corpus.vocabularies["en"]
    assert (english.words, english.counts.tolist(), english.lines) == (["dog", "a"], [2, 1], 3)
    assert [decoded(corpus, part.sides[-1]) for part in corpus.parts] == [[["ein", "hund"]], [["dog"], []], [["Hund"]]]
    assert [part.ids for part in corpus.parts] == [["x"], None, None]


def test_the_two_sides_of_a_pair_stay_apart(run):
    corpus = run(Text(["a"], lang="en-US"), Parallel([("color", "colour")], langs=("en-US", "en-GB")))
    assert list(corpus.vocabularies) == ["en-US", "en-GB"]


def test_only_token_lists_get_the_spaces_tokenizer(run):
    assert run(Text([["New York"]])).tokenizer == "spaces"
    assert run(Text([["New York"]]), Text(["a"])).tokenizer == "unicode"
    assert run(Text([["New York"]]), tokenizer="words").tokenizer == "words"


@pytest.mark.parametrize("lines", [[], ["", " "], [[], []], ["\xa0"]])
def test_a_corpus_without_words_gives_empty_arrays(run, lines):
    corpus = run(Text(lines, lang="en"))
    assert decoded(corpus, corpus.parts[0].sides[0]) == [[]] * len(lines)
    assert len(corpus.vocabularies["en"]) == len(corpus.vocabularies["en"].counts) == 0


def test_a_line_longer_than_any_block_is_whole(run, tmp_path):
    (tmp_path / "long.txt").write_text("ab é, " * 1_000_000 + "end", "utf-8")
    corpus = run(Text(tmp_path / "long.txt", lang="en"))
    assert corpus.parts[0].sides[0].lines.starts.tolist() == [0, 3_000_001]
    assert corpus.vocabularies["en"].counts.tolist() == [1_000_000] * 3 + [1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sparse files")
def test_offsets_pass_32_bits(tmp_path):
    spill = Spill(tmp_path, "en", linked=False)
    spill.token_count = 2**31 + 5
    spill._tokens.size = 4 * spill.token_count
    words, tokens, starts = scan_packed(TextBlock.of(["a b b"]), "words")
    spill.append(counting.count_block(words, tokens, starts), tokens, starts, None)
    (block,) = spill
    spill.renumber(counting.most_frequent(lambda: [block.counts], 10)[0], block)
    side = spill.finish()
    assert (side.lines.starts[-1], side.lines.tokens[2**31 + 5 :].tolist()) == (2**31 + 8, [1, 0, 0])


def test_memory_does_not_grow_with_the_text(run, block_size):
    block_size(20_000)
    lines = zipf_lines(1000)

    def peak(copies):
        tracemalloc.start()
        run(Text(line for _ in range(copies) for line in lines), threads=1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    run(Text(lines))
    assert peak(40) < 1.3 * peak(4)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_names_the_scratch_setting(run, tmp_path):
    run(Text(["a b"]))  # so that the child has nothing to compile
    program = f"""
import pathlib, resource
from multivec.engines.corpus.encode import encode
from multivec.data.io.naming import name_languages
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
encode(name_languages([["a b"] * 200_000]), pathlib.Path({str(tmp_path)!r}), tokenizer=None, threads=2, max_words=9)
"""
    message = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr.splitlines()[-1]
    assert "InputError" in message and "set scratch" in message and str(tmp_path) in message


def test_only_a_few_blocks_are_read_ahead():
    items = iter(range(100))
    results = in_order(lambda item: -item, items, 3)
    assert [next(results), next(results)] == [0, -1]
    assert next(items) <= 5


def token_links(run, tmp_path, pairs, content, **options):
    (tmp_path / "links.txt").write_bytes(content.encode())
    corpus = run(Parallel(pairs, langs=("en", "de")), links=str(tmp_path / "links.txt"), **options)
    return [by_line(side, side.links) for side in corpus.parts[0].sides]


def test_links_count_words_whatever_the_tokenizer(run, tmp_path):
    pairs = [("", ""), ("Yes, the dog barks.", "Ja der Hund, bellt.")]
    content = "\n0-0 2-2 3-3\n"
    assert token_links(run, tmp_path, pairs, content) == [[[], [0, 0, -1, 2, 4, 5]], [[], [0, -1, 3, 3, 4, 5]]]
    assert token_links(run, tmp_path, pairs, content, tokenizer="spaces") == [[[], [0, -1, 2, 3]]] * 2


def test_links_match_a_plain_reference(run, block_size, tmp_path):
    block_size(300)
    random = np.random.default_rng(0)
    sizes = random.integers(6, size=(200, 2))
    links = [random.integers(size, size=(random.integers(9), 2)).tolist() if size.all() else [] for size in sizes]
    content = "".join(" ".join(f"{i}-{j}" for i, j in line) + "\n" for line in links)
    found = token_links(run, tmp_path, [(["a b"] * m, ["c."] * n) for m, n in sizes], content)
    for side in (0, 1):
        for line, size, result in zip(links, sizes, found[side], strict=True):
            partners = [sorted({link[1 - side] for link in line if link[side] == word}) for word in range(size[side])]
            assert result == [linked[(len(linked) - 1) // 2] if linked else -1 for linked in partners]


@pytest.mark.parametrize("content", ["0-1 1-0\r\n0-0\r\n", "\ufeff0-1\t1-0 \n0-0", "1-0 0-1 0-1\n0-0\n\n\n"])
def test_links_files_as_users_save_them(run, tmp_path, content):
    assert token_links(run, tmp_path, [("a b", "c d"), ("e", "f")], content) == [[[1, 0], [0]]] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("0-0\n" * 29 + "0-2\n", "links.txt, line 30: the link 0-2 is outside.*1 and 2 words"),
        ("1-0\n" + "0-0\n" * 29, "links.txt, line 1: the link 1-0"),
        ("0-" + "9" * 25 + "\n" * 30, "links.txt, line 1"),
        ("0-0\n" * 3, "links.txt, line 4: .*3 lines.*30 pairs"),
        ("0-0\n" * 33, "links.txt, line 31: .*33 lines.*30 pairs"),
    ],
)
def test_bad_links_name_their_line(run, block_size, tmp_path, content, message):
    block_size(30)
    with pytest.raises(InputError, match=message):
        token_links(run, tmp_path, [("a.", "b, c")] * 30, content)


def test_whose_links_they_are(run, tmp_path):
    (tmp_path / "own").write_text("0-0\n")
    own, bare = Parallel([("a", "b")], links=tmp_path / "own"), Parallel([("a", "b")])
    corpus = run(own, bare)
    assert [part.sides[0].links is None for part in corpus.parts] == [False, True]
    for sources, message in [([bare, bare], "there are 2"), ([Text(["a"])], "there are 0"), ([own], "two files")]:
        with pytest.raises(InputError, match=message):
            run(*sources, links="other")


def test_strings_among_token_lists_record_their_tokenizer():
    model = multivec.train([*["The Cat, sat."] * 20, ["the", "dog"]], dim=4, epochs=1, progress=False)
    assert model.info()["tokenizer"] == "unicode"
