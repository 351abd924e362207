import pytest

import multivec
from multivec import InputError, Parallel, evaluation, sample

ENGLISH, GERMAN = (path.read_text(encoding="utf-8").splitlines() for path in (sample.ENGLISH, sample.GERMAN))
FRENCH = ["Le film a une fin que je ne peux pas oublier", "Il a lu dans le train un livre sur la police"] * 10


def labelled(texts):
    return [("ab"[number % 2], text) for number, text in enumerate(texts)]


@pytest.fixture(scope="module")
def model():
    pairs = Parallel(ENGLISH[::2], GERMAN[::2], langs=("en", "de"))
    return multivec.train(pairs, dim=16, seed=1, threads=1, progress=False)


def test_texts_in_a_language_that_the_model_lacks(model):
    train = labelled(ENGLISH[:50])
    assert evaluation.classification(model, train, labelled(GERMAN[1::2]), "en", "de").total == len(GERMAN) // 2
    for sets in ((train, labelled(FRENCH)), (labelled(FRENCH), train)):
        with pytest.raises(InputError, match=r"does not seem to be in en: .* The model has en, de"):
            evaluation.classification(model, *sets, "en")
    with pytest.raises(InputError, match="does not seem to be in en"):
        evaluation.similarity(model, list(zip(FRENCH, FRENCH[::-1], range(20), strict=True)), "en")
    with pytest.raises(InputError, match="does not seem to be in en"):
        evaluation.retrieval(model, [(f"{text} {n}", GERMAN[n]) for n, text in enumerate(FRENCH)], "en", "de")


def test_jargon_passes_under_its_languages_name_or_as_keywords(model, write):
    lines = "".join(f"{label}\tdog harness nylon buckle xl\n" for label in "ab" * 20)
    with pytest.raises(InputError, match="put en in the file's name"):
        evaluation.classification(model, labelled(ENGLISH), write("en/titles.tsv", lines), "en")
    assert evaluation.classification(model, labelled(ENGLISH), write("titles.en.tsv", lines), "en").total == 40
    assert evaluation.classification(model, labelled(ENGLISH), labelled(["nylon dog harness"] * 50), "en").total == 50


@pytest.mark.parametrize("step", [1, -1])
def test_a_dictionary_of_which_only_loanwords_are_known(model, step):
    right = [pair[:2] for pair in model.lexicon("en", "de", limit=100)]
    assert evaluation.lexicon(model, [pair[::step] for pair in right]).covered > 50
    other = [(word, f"{word}ique") for word, _ in right] + [(word, word) for word in model.words("en")] + right[20:23]
    with pytest.raises(InputError, match="does not seem to be in de"):
        evaluation.lexicon(model, [pair[::step] for pair in other])
