import itertools
import pickle
import random
import warnings

import numpy as np
import pytest

import multivec
from multivec import InputError, Parallel, sample

PAIRS = list(zip(*(path.read_text("utf-8").splitlines() for path in (sample.ENGLISH, sample.GERMAN)), strict=True))
DOG = "The dog sleeps in the garden"
BAD = {
    (f"{DOG} today.", "Mein Vater kauft heute ein rotes Auto."): "not a translation",
    (
        "My mother drinks water in the garden and the old dog sleeps in the house.",
        "Meine Mutter trinkt Wasser",
    ): "cut off",
    (f"{DOG} now.", f"{DOG} now."): "untranslated",
    (f"{DOG} again.", ""): "untranslated",
    ("The Old House", "The Old House"): "untranslated",
    ("Der Hund schläft heute.", "Der Hund schläft heute."): "untranslated",
    ("%s", "Mein Vater kauft heute %s und ein rotes Auto."): "not a translation",
    ("dogs:3", "cats:4"): "changed number",
    ("My father buys 1,250.5 apples.", "Mein Vater kauft 1.250,6 Äpfel."): "changed number",
    ("The cat drinks %s water.", "Die Katze trinkt Wasser."): "placeholder or tag",
    (f"{DOG}!", "Der Hund schlÃ¤ft im Garten!"): "garbled encoding",
    PAIRS[0]: "duplicate",
}
GOOD = [
    ("My father buys 1,250.5 apples.", "Mein Vater kauft 1.250,5 Äpfel."),
    ("Mozilla Firefox", "Mozilla Firefox"),
    ("%s: %d", "%s: %d"),
    ("%-e %b %Y", "%Y年%-m月%-d日"),
    ("%1$s on %2$s", "%1$s, %2$s"),
    ("calendar:week_start:0", "calendar:week_start:1"),
    ("default:LTR", "default:RTL"),
    ("Garden", "Garden"),
    ("The Garden of Eden Company", "The Garden of Eden Company"),
    ("git add [--dry-run] [--edit] <file> /the/house", "git add [--dry-run] [--edit] <File> /the/house"),
    ("", ""),
    ("", ""),
    (f"<b>{DOG}</b> https://example.org/en", "<b>Der Hund schläft im Garten</b> https://example.org/de"),
]


def test_a_translation_that_adds_a_note_is_only_listed():
    short, long = "My mother drinks water", "Meine Mutter trinkt Wasser im Garten und der alte Hund schläft im Haus."
    cleaned = multivec.clean([*PAIRS, (short, long)], progress=False)
    assert [(each.reason, each.is_rejected) for each in cleaned.findings()][-1] == ("cut off", False)


def is_passed(cleaned):
    return cleaned.kept & ~cleaned.review


@pytest.fixture(scope="module")
def cleaned():
    return multivec.clean(Parallel([*PAIRS, *GOOD, *BAD], langs=("en", "de")), progress=False)


def test_each_kind_of_error_gets_its_reason(cleaned):
    flagged = [unit for unit in [*cleaned.rejects(), *cleaned.doubts()] if unit.id > len(PAIRS)]
    assert {unit[3:5]: unit.reason for unit in flagged} == BAD
    assert all((unit.score < 0.5) == (unit.reason != "duplicate") for unit in flagged)
    assert is_passed(cleaned)[: len(PAIRS)].mean() > 0.97
    assert list(cleaned)[cleaned.kept[: len(PAIRS)].sum() :][: len(GOOD)] == GOOD


def test_no_right_pair_of_the_sample_is_rejected(cleaned):
    assert {reject.reason for reject in cleaned.rejects() if reject.id <= len(PAIRS)} <= {"duplicate"}


def test_strict_rejects_what_would_be_listed(cleaned):
    strict = multivec.clean(Parallel([*PAIRS, *GOOD, *BAD], langs=("en", "de")), strict=True, progress=False)
    assert cleaned.review.any() and not strict.review.any()
    assert strict.kept.tolist() == is_passed(cleaned).tolist()


def test_the_result_pickles_and_makes_a_frame(cleaned):
    copy = pickle.loads(pickle.dumps(cleaned))
    assert list(copy.rejects()) == list(cleaned.rejects()) and list(copy.doubts()) == list(cleaned.doubts())
    pandas = pytest.importorskip("pandas")
    assert list(pandas.DataFrame(cleaned).columns) == ["first_text", "second_text"]
    assert list(pandas.DataFrame(cleaned.doubts()).columns)[-1] == "detail"


def test_a_pickled_result_can_still_write_its_file(write, tmp_path):
    path = write("a.tsv", "en\tde\n3 dogs\t4 Hunde\nYes\tJa\n")
    with pytest.warns(UserWarning, match="too small to learn"):
        pickle.loads(pickle.dumps(multivec.clean(Parallel(path), progress=False))).save(tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_text("utf-8") == "en\tde\nYes\tJa\n"


COMMANDS = [f"tool{n} --mode={n} /var/run/part{n}" for n in range(300)]


@pytest.mark.parametrize("step", [1, 2, 60])
def test_untranslated_text_is_found_however_much_there_is_and_commands_stay(step):
    copies = [(first, first) for first, _ in PAIRS[::step]]
    translated = [pair for n, pair in enumerate(PAIRS) if n % step]
    pairs = Parallel([*copies, *zip(COMMANDS, COMMANDS, strict=True), *translated], langs=("en", "de"))
    with warnings.catch_warnings(action="ignore"):
        cleaned = multivec.clean(pairs, progress=False)
    assert cleaned.counts["untranslated"] > 0.85 * len(copies) and cleaned.kept[len(copies) :].mean() > 0.98
    assert cleaned.kept[len(copies) :][: len(COMMANDS)].all()


def test_a_copy_is_right_between_two_forms_of_a_language():
    pairs = Parallel([(first, first.replace("car", "motor")) for first, _ in PAIRS], langs=("en-US", "en-GB"))
    assert multivec.clean(pairs, keep=["duplicate"], progress=False).kept.all()


@pytest.mark.parametrize(("times", "others", "kept"), [(1, 0, False), (5, 0, True), (5, 20, False)])
def test_a_label_stays_if_the_file_keeps_translating_it_so(times, others, kept):
    pairs = [("house", "Wasser")] * times + [("house", "Haus")] * others
    assert is_passed(multivec.clean([*pairs, *PAIRS], progress=False))[0] == kept


def test_a_file_that_holds_everything_thrice_vouches_for_nothing():
    assert multivec.clean([("house", "Wasser"), *PAIRS] * 3, progress=False).review[0]


@pytest.mark.parametrize("with_model", [False, True])
def test_labels_of_unfamiliar_words_stay_but_a_wrong_sentence_is_flagged(model, with_model):
    letters = random.Random(0)
    labels = [tuple("".join(letters.choices("abdeghiklmnorstu", k=6)) for _ in "12") for _ in range(600)]
    pairs = Parallel([next(iter(BAD)), ("house", "Gebäude"), *labels, *PAIRS], langs=("en", "de"))
    kept = is_passed(multivec.clean(pairs, model if with_model else None, progress=False))
    assert not kept[0] and kept[1 : len(labels) + 2].all()


def test_labels_are_doubted_where_many_sentences_are_wrong(model):
    codes = [(f"qx{word}", f"zy{word}") for word in map("".join, itertools.product("abcdefghi", repeat=3))]
    shifted = [(first, PAIRS[n - 200][1]) for n, (first, _) in enumerate(PAIRS)]
    scores = [
        multivec.clean(Parallel([("house", "Wasser"), *codes, *rest], langs=("en", "de")), model, progress=False).scores
        for rest in (PAIRS, shifted)
    ]
    assert scores[0][0] > 100 * scores[1][0]


def test_a_unit_of_more_languages_is_a_duplicate_whole_or_not_at_all(write, tmp_path):
    def unit(*texts):
        variants = zip(("en", "de", "fr"), texts, strict=True)
        return "<tu>" + "".join(f'<tuv xml:lang="{lang}"><seg>{text}</seg></tuv>' for lang, text in variants) + "</tu>"

    units = [unit(*PAIRS[0], french) for french in ("un", "deux", "un")]
    with pytest.warns(UserWarning, match="too small to learn"):
        pairs = Parallel(write("a.tmx", f"<tmx>{''.join(units)}</tmx>"), langs=("en", "de"))
        multivec.clean(pairs, progress=False).save(tmp_path / "b.tmx")
    assert (tmp_path / "b.tmx").read_text("utf-8") == f"<tmx>{''.join(units[:2])}</tmx>"


def tmx_unit(texts, attributes="", props="", own_props=""):
    variants = (f'<tuv xml:lang="{lang}">{own_props}<seg>{text}</seg></tuv>' for lang, text in texts.items())
    return f"<tu {attributes}>{props}{''.join(variants)}</tu>"


THREE = {"en": "3 dogs", "fr": "4 chiens", "de": "3 Hunde"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "content", "source"),
    [
        ("a.tmx", f'<tmx><header srclang="en-US"/>{tmx_unit(dict(reversed(THREE.items())))}</tmx>', "en"),
        ("a.tmx", f'<tmx><header srclang="*all*"/>{tmx_unit(THREE)}</tmx>', "en"),
        ("a.csv", "en,fr,de\n3 dogs,4 chiens,3 Hunde\n", "en"),
        ("a.csv", "source,fr,de\n3 dogs,4 chiens,3 Hunde\n", "source"),
        ("a.csv", "en,fr,de,source_it\n3 dogs,4 chiens,3 Hunde,3 cani\n", "it"),
    ],
)
def test_two_translations_are_each_cleaned_against_their_source(write, tmp_path, name, content, source):
    path, cleaned = write(name, content), tmp_path / f"clean.{name}"
    with pytest.raises(InputError, match=f"--langs {source},fr, and then the result with --langs {source},de"):
        multivec.clean(Parallel(path, langs=("fr", "de")), progress=False).save(cleaned)
    assert not cleaned.exists()
    multivec.clean(Parallel(path, langs=(source, "fr")), progress=False).save(cleaned)
    assert [text in cleaned.read_text("utf-8") for text in THREE.values()] == [True, False, True]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("header", ["source,fr,en", "source_fr,de,en", "fr,de,source", "fr,de,it"])
def test_a_further_column_need_not_be_the_source(write, header):
    langs = ("fr", "en" if header == "source,fr,en" else "de")
    content = f"{header}\nsome text,other text,more text\n"
    path = write("a.csv", content)
    multivec.clean(Parallel(path, langs=langs), progress=False).save(path.with_name("b.csv"))
    assert path.with_name("b.csv").read_text("utf-8") == content


@pytest.mark.filterwarnings("ignore:.*(too few|too small to learn)")
def test_units_from_a_third_language_stay_among_others(write):
    units = [tmx_unit(THREE, f'srclang="{source}"') for source in ("en", "de")]
    with pytest.warns(UserWarning, match="1 units were kept unchecked.*--langs en,fr"):
        cleaned = multivec.clean(Parallel(write("a.tmx", f"<tmx>{''.join(units)}</tmx>"), langs=("fr", "de")))
    assert cleaned.kept.tolist() == [True, False]


@pytest.mark.filterwarnings("ignore:.*(too few|too small to learn)")
@pytest.mark.parametrize("place", ["props", "own_props"])
@pytest.mark.parametrize(
    "kind", ["x-context", "x-ContextContent", "x-context-pre", "context_prev", "next", "file", "x-LastUsedBy"]
)
def test_a_unit_in_another_context_is_no_duplicate(write, place, kind):
    texts = {"en": PAIRS[0][0], "de": PAIRS[0][1]}
    units = "".join(tmx_unit(texts, **{place: f'<prop type="{kind}">{value}</prop>'}) for value in "aba")
    kept = multivec.clean(Parallel(write("a.tmx", f"<tmx>{units}</tmx>")), progress=False).kept
    assert kept.tolist() == [True, kind != "x-LastUsedBy", False]


def test_a_copy_without_a_state_is_untranslated_in_xliff_2(write):
    unit = "<unit><segment><source>{}</source><target>{}</target></segment></unit>".format
    units = "".join(unit(*pair) for pair in [(DOG, DOG), ("OK", "OK"), *PAIRS])
    path = write("a.xlf", f'<xliff version="2.0" srcLang="en" trgLang="de"><file>{units}</file></xliff>')
    with warnings.catch_warnings(action="error"):
        assert multivec.clean(Parallel(path), progress=False).kept[:2].tolist() == [False, True]


def test_several_translations_are_reported_and_kept():
    more = [(f"{DOG}!", "Der Hund schläft im Garten!"), (f"{DOG}!", "Im Garten schläft der Hund!")]
    cleaned = multivec.clean([*more, *PAIRS], progress=False)
    assert [variant[1:] for variant in cleaned.variants() if variant.group == 1] == [(1, *more[0]), (2, *more[1])]
    assert cleaned.kept[:2].all()


def test_reasons_can_be_left_out():
    cleaned = multivec.clean([*PAIRS, *BAD], keep=["Duplicate", "number"], progress=False)
    assert {"duplicate", "changed number"}.isdisjoint(cleaned.counts) and "placeholder or tag" in cleaned.counts
    with pytest.raises(InputError, match="is not a check that keep can turn off"):
        multivec.clean(PAIRS, keep=["typo"])


def test_inline_codes_must_agree(write):
    unit = '<tu tuid="{}"><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="de"><seg>{}</seg></tuv></tu>'.format
    coded = [
        unit("same", f"<ph>%s</ph>{DOG}", "Der Hund schläft im Garten<ph>%s</ph>"),
        unit("lost", f"<ph>%s</ph>{DOG}", "Der Hund schläft im Garten"),
        unit("other", f"<ph>%s</ph>{DOG}", "<ph>%d</ph>Der Hund schläft im Garten"),
        unit("plain", DOG, "Der Hund schläft im Garten"),
    ]
    path = write("a.tmx", f"<tmx>{''.join(coded + [unit('', *pair) for pair in PAIRS])}</tmx>")
    rejects = multivec.clean(Parallel(path), progress=False).rejects()
    assert [r[:2] for r in rejects if not r.id.isdigit()] == [
        ("lost", "placeholder or tag"),
        ("other", "placeholder or tag"),
    ]


def test_a_catalogue_keeps_a_message_in_each_context_and_loses_plural_forms_together(write):
    message, plural = (
        'msgctxt "{}"\nmsgid "{}"\nmsgstr "{}"\n\n'.format,
        'msgid "{}"\nmsgid_plural "{}"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n\n'.format,
    )
    plurals = plural("%d cat", "%d cats", "Eine Katze", "%d Katzen") + plural("A dog", "3 dogs", "Ein Hund", "4 Hunde")
    path = write("de.po", plurals + "".join(message(n, *pair) for n, pair in enumerate([PAIRS[0], *PAIRS])))
    assert multivec.clean(Parallel(path), progress=False).kept[:6].tolist() == [True, True, False, False, True, True]


@pytest.mark.parametrize(
    ("name", "unit", "frame", "keys", "kept"),
    [
        (
            "a.xlf",
            '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>',
            "<xliff>{}</xliff>",
            "12",
            2,
        ),
        ("a.tsv", "{}\t{}\t{}\n", "id\ten\tde\n{}", "12", 1),
        ("a.tsv", "{}\t{}\t{}\n", "Key\ten\tde\n{}", "ab", 2),
        ("a.tsv", "{}\t{}\t{}\n", "note\ten\tde\n{}", "ab", 2),
    ],
)
def test_a_unit_with_a_use_of_its_own_is_no_duplicate(write, name, unit, frame, keys, kept):
    path = write(name, frame.format("".join(unit.format(key, *PAIRS[0]) for key in keys)))
    with pytest.warns(UserWarning, match="too small to learn"):
        assert multivec.clean(Parallel(path), progress=False).kept.sum() == kept


def test_a_row_keeps_its_other_languages_unless_it_is_a_duplicate(write, tmp_path):
    rows = ["en\tde\tfr\n", "3 dogs\t4 Hunde\t3 chiens\n", *["{}\t{}\tbon\n".format(*PAIRS[0])] * 2]
    with pytest.warns(UserWarning, match="too small to learn"):
        cleaned = multivec.clean(Parallel(write("a.tsv", "".join(rows)), langs=("en", "de")), progress=False)
    cleaned.save(tmp_path / "b.tsv")
    assert (tmp_path / "b.tsv").read_text("utf-8") == "".join(rows[:3]).replace("4 Hunde", "")


@pytest.mark.parametrize("share", [0.02, 0.5])
def test_training_finds_the_share_of_noise(cipher, share):
    rows, chance = cipher.pairs(4000), random.Random(0)
    noisy = [(row[0], rows[n - 1][1] if chance.random() < share else row[1]) for n, row in enumerate(rows)]
    [pair] = cipher.train(noisy).space.pairs.values()
    assert sum(pair.scorer.noise) == pytest.approx(share, rel=0.25, abs=0.01)


@pytest.fixture(scope="module")
def model():
    return multivec.train(Parallel(PAIRS, langs=("en", "de")), seed=1, progress=False)


@pytest.mark.parametrize(
    "wrap", ["{} https://www.example.org/shop/items/details.html", '<p class="note"><b>{}</b></p>']
)
def test_what_both_sides_share_does_not_vouch_for_them(model, wrap):
    pairs = [(PAIRS[n][0], PAIRS[n + shift][1]) for n in range(10) for shift in (0, 200)]
    assert list(model.score([map(wrap.format, pair) for pair in pairs])) == list(model.score(pairs))


def test_more_expected_noise_lowers_a_score(model):
    low, high = (next(model.score([("The dog.", "Der Mann.")], noise=noise)) for noise in (0.01, 0.9))
    assert low > high


def test_a_scorer_that_learned_nothing_says_so():
    letters = random.Random(0)
    sides = [["".join(letters.choices(abc, k=7)) for _ in range(3000)] for abc in ("abcdefghiklm", "nopqrstuvwxz")]
    with pytest.warns(UserWarning, match="too few words recur"):
        assert np.mean(multivec.clean(Parallel(*sides), progress=False).kept) > 0.9


def test_mining_leaves_out_copies_symbols_and_other_languages(model):
    both = [f"{DOG} again.", "* * *", "12 / 34"]
    first, second = ([pair[side] for pair in PAIRS[:10]] for side in (0, 1))
    found = model.mine(
        [*first, *both, "Le chien dort dans la rue."], [*second, *both, "De hond ligt op straat."], "en", "de"
    )
    assert len(found) > 7 and all(match.first_line == match.second_line <= 10 for match in found)


def test_mining_tells_lines_apart_by_their_numbers(model):
    numbers = [4711, 5822, 6933, 7044]
    first = [f"The train {number} is late." for number in numbers] + [pair[0] for pair in PAIRS[:60]]
    second = [f"Der Zug {number} ist spät." for number in reversed(numbers)] + [pair[1] for pair in PAIRS[:60]]
    assert {match[1:3] for match in model.mine(first, second) if match.first_line <= 4} == {
        (n, 5 - n) for n in range(1, 5)
    }
