from dataclasses import astuple, replace

import numpy as np
import pytest

from multivec import InputError, Model, Parallel, evaluation
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.evaluation.text_similarity import spearman

QUESTIONS = [
    ("family", "Man", "King", "Woman", "Queen"),
    ("family", "man", "king", "woman", "dog"),
    ("capitals", "paris", "france", "rome", "italy"),
    ("gram8-plural", "man", "men", "dog", "dogs"),
]
LABELLED = [("pets", "The dog."), ("pets", "dogs, dog"), ("court", "King"), ("court", "a queen, a king")]


def cased(model):
    """As a vector file would hold it."""
    languages = {
        lang: replace(language, vocabulary=replace(language.vocabulary, words=[w.title() for w in model.words(lang)]))
        for lang, language in model.space.languages.items()
    }
    return Model(replace(model.space, languages=languages, tokenizer="spaces"))


@pytest.mark.parametrize("change", [lambda model: model, cased])
def test_analogy(model, change):
    result = evaluation.analogy(change(model), QUESTIONS, "en")
    assert {name: astuple(part) for name, part in result.sections.items()} == {
        "family": (50, 2, 2),
        "capitals": (None, 0, 1),
        "gram8-plural": (100, 1, 1),
    }
    assert (astuple(result.semantic), astuple(result.syntactic)) == ((50, 2, 3), (100, 1, 1))
    assert astuple(result.total) == (pytest.approx(200 / 3), 3, 4)


def test_analogy_among_frequent_words(model):
    assert astuple(evaluation.analogy(model, QUESTIONS, "en", limit=4).total) == (100, 1, 4)


def test_spearman_averages_tied_ranks():
    # The ranks are 1, 2.5, 2.5, 4 and 1, 2, 3.5, 3.5.
    assert spearman(np.array([1, 5, 5, 90]), np.array([0, 1, 2, 2])) == pytest.approx(3.75 / 4.5)


def test_word_similarity_across_languages(model):
    pairs = [("dog", "Hund", 9), ("dog", "Hunde", 7), ("king", "Königin", 5), ("man", "Hund", 1), ("cat", "Hund", 4)]
    result = evaluation.similarity(model, pairs, "en", "de")
    assert (result.method, result.spearman, result.covered, result.total) == ("cosine", pytest.approx(1), 4, 5)
    assert result.pearson == pytest.approx(np.corrcoef([9, 7, 5, 1], [1, 0.5**0.5, 0.5, 0])[0, 1], 1e-5)


def test_sentence_similarity(model):
    pairs = [("a dog", "the dog", 0), ("a king", "the queen", 1), ("a man", "the dog", 2), ("a cat", "the dog", 3)]
    result = evaluation.similarity(model, pairs, "en")
    assert (result.method, result.spearman, result.covered) == ("mean", pytest.approx(-1), 3)
    assert result.token_coverage == 100 * 7 / 16


def test_a_vector_file_is_tested_on_raw_text(model):
    pairs = [("A Dog.", "the dog", 2), ("A King.", "the queen", 1), ("A Man.", "the dog", 0)]
    result = evaluation.similarity(Model(replace(model.space, tokenizer="spaces")), pairs, "en")
    assert result == evaluation.similarity(model, pairs, "en")


@pytest.mark.parametrize("change", [lambda model: model, cased])
def test_lexicon(model, change):
    pairs = [("dog", "köter"), ("dog", "hund"), ("Dog", "hunde"), ("dogs", "hund"), ("cat", "katze"), ("man", "herr")]
    assert astuple(evaluation.lexicon(change(model), pairs)) == ("en", "de", 50, 100, 100, 2, 4)


def test_a_dictionary_shows_its_direction(model):
    assert astuple(evaluation.lexicon(model, [("hund", "dog")]))[:3] == ("de", "en", 100)
    with pytest.raises(InputError, match="swap lang and to"):
        evaluation.lexicon(model, [("hund", "dog")], "en", "de")


def test_retrieval_takes_its_languages_from_the_files(model, tmp_path):
    (tmp_path / "test.en").write_text("cat\nThe dog\n\nmen\nqueen\n")
    (tmp_path / "test.de").write_text("Katze\nDer Hund\n\nMänner\nKönigin\n", "utf-8")
    with pytest.warns(UserWarning, match="no known word"):
        result = evaluation.retrieval(model, Parallel(tmp_path / "test.de", tmp_path / "test.en"))
    assert astuple(result) == ("de", "en", "mean", 75, 75, 75, 3, 4, (60, 60))


def test_a_file_in_a_language_that_the_model_lacks_is_refused(model, tmp_path):
    (tmp_path / "test.en").write_text("dog\nking\n")
    (tmp_path / "test.nl").write_text("hund\nkoning\n")
    with pytest.raises(InputError, match="marked as 'nl'"):
        evaluation.retrieval(model, Parallel(tmp_path / "test.en", tmp_path / "test.nl"))


@pytest.mark.parametrize("classifier", ["logistic", "perceptron"])
@pytest.mark.parametrize("method", ["tfidf", "mean"])
def test_classification_across_languages(model, classifier, method):
    test = [("Pets", "Hunde"), ("court", "Königin"), ("court", "der König"), ("court", "Hund")]
    result = evaluation.classification(model, LABELLED, test, "en", "de", classifier=classifier, method=method)
    assert astuple(result) == (75, 75, 4, 4, 4, (50, 80))


def test_within_a_language_a_label_does_not_depend_on_the_other_test_texts(model):
    for text in LABELLED:
        assert evaluation.classification(model, LABELLED, [text], "en").accuracy == 100


def test_alignment_error():
    links = [[(0, 0), (1, 1), (2, 0)], [(0, 1)]]
    gold = [({(0, 0), (2, 2)}, {(1, 1)}), ({(0, 1)}, set())]
    assert astuple(evaluation.alignment_error(links, gold))[:4] == pytest.approx((100 * 2 / 7, 75, 200 / 3, 2))


@pytest.mark.parametrize(
    ("test", "arguments", "message"),
    [
        ("analogy", [QUESTIONS, "de"], "no question"),
        ("analogy", [[], "de"], "is empty"),
        ("analogy", [[("man", "king", "woman", "queen")], "en"], r"must be \(section, a"),
        ("similarity", [[("cat", "cow", 1), ("cat", "pig", 2)], "en"], "knows 0 of the 2"),
        ("similarity", [[("dog", "man", 1), ("dog", "dogs", 1)], "en"], "the same score"),
        ("similarity", [[("dog", None, 1), ("dog", "dogs", 2)], "en"], "must be a string or a list"),
        ("lexicon", [[("cat", "katze")]], "no pair"),
        ("retrieval", [[("cat", "Katze"), ("cow", "Kuh")]], "knows no word"),
        ("retrieval", [[("dog", "Hund")]], "at least two"),
        ("classification", [LABELLED, LABELLED, "en", "de"], "knows no word"),
        ("classification", [LABELLED[:2], LABELLED, "en"], "needs two"),
        ("classification", [LABELLED, [("Tiere", "dog")], "en"], "same labels"),
        ("alignment", [[("dog", "Hund")], [({(1, 1)}, set())]], "line 1: a link lies outside"),
        ("alignment", [[("dog", "Hund")] * 2, [({(0, 0)}, set())]], "has 2 pairs"),
    ],
)
def test_what_cannot_be_measured_is_an_error(model, test, arguments, message):
    with pytest.raises(InputError, match=message):
        getattr(evaluation, test)(model, *arguments)


def test_labels_of_one_letter_keep_their_case_as_in_a_classifier(model):
    rows = [("a" if label == LABELLED[0][0] else "A", text) for label, text in LABELLED]
    assert evaluation.classification(model, rows, rows, "en").accuracy == 100


def test_each_document_gets_its_own_gold_links_though_names_have_dots(tmp_path):
    (tmp_path / "book.1.gold").write_text("[0]:[0]\n")
    (tmp_path / "book.2.gold").write_text("[0]:[1]\n")
    found = [("book.1.de", [1], [1]), ("book.2.de", [1], [2])]
    assert evaluation.pairing(found, tmp_path).f1 == 100
    assert astuple(evaluation.pairing(found[:1], tmp_path))[1:3] == (100, 50)


def test_a_dictionarys_name_gives_its_languages(model, write):
    path = write("de-en.test.tsv", "hund\tdog\n")
    assert astuple(evaluation.lexicon(model, path))[:3] == ("de", "en", 100)
    with pytest.warns(UserWarning, match="first column is read as de"):
        assert astuple(evaluation.lexicon(model, path, "en", "de"))[:3] == ("en", "de", 100)
    assert evaluation.lexicon(model, write("en-de.tsv", "hund\tdog\n")).lang == "de"
    with pytest.raises(InputError, match="marked as 'nl'"):
        evaluation.lexicon(model, write("en-nl.tsv", "dog\thund\n"))


def test_words_that_are_guessed_from_ngrams_are_not_known(model):
    subwords = Subwords(NgramIndex(7, 3, 4), Storage(np.random.default_rng(0).random((7, 5), np.float32)))
    model = Model(replace(model.space, subwords=subwords))
    result = evaluation.similarity(model, [("dog", "dogs", 9), ("dog", "puppy", 8), ("cow", "tiger", 1)], "en")
    assert (result.known, result.covered, result.total) == (1, 3, 3)
    assert evaluation.retrieval(model, [("dog", "Hund"), ("cow", "Kuh")], "en", "de").covered == 1


def test_texts_may_be_lists_of_tokens(model):
    pairs = [("a dog", "the dog", 0), ("a king", "the queen", 1), ("a man", "the dog", 2), ("a cat", "the dog", 3)]
    for second in (str, str.split):
        listed = [(a.split(), second(b), score) for a, b, score in pairs]
        assert evaluation.similarity(model, listed, "en") == evaluation.similarity(model, pairs, "en")
    rows = [(label, [token.word for token in model.tokenize(text, "en")]) for label, text in LABELLED]
    assert evaluation.classification(model, rows, rows, "en") == evaluation.classification(
        model, LABELLED, LABELLED, "en"
    )


def test_pairing_reads_its_files_in_another_encoding(write):
    links = write("links.jsonl", '{"document": "Bücher.de", "first": [1], "second": [1]}\n'.encode("cp1252"))
    gold = write("gold/Bücher.gold", "[0]:[0]\n")
    assert evaluation.pairing(links, gold.parent, encoding="cp1252").f1 == 100
