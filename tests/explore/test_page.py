"""The page in real browsers."""

import dataclasses
import random

import numpy as np
import pytest
import regex
from explore.driving import columns, fill, search

from multivec.base.text import patterns
from multivec.base.text.block import TextBlock
from multivec.base.text.tokenizers import tokenize
from multivec.engines.embedding.reading import read_words
from multivec.engines.neighbours import words as queries

MARKUP = ["</script><img/src=x>", "<!--<script>", "__proto__", "constructor", "{{x}}", "{{data}}", "&amp;", "\\1\"'"]


def assert_ranked_alike(shown, expected):
    """Near ties may change places, since the page keeps a byte of each number."""
    assert len(shown) == 10
    for (word, score), (_, score_at_rank) in zip(shown, expected, strict=False):
        assert float(score) == pytest.approx(dict(expected)[word], abs=0.012)
        assert float(score) == pytest.approx(score_at_rank, abs=0.012)


def test_neighbours_and_analogies_are_the_models(visit, translated):
    names = ["en", "ru", "zh", "ar"]
    space = translated(names)
    page = visit(space, words=800)  # half of each language, whose hubness must still be the whole model's
    for lang, word in [("en", "dog"), ("ru", "Кошка"), ("zh", "家"), ("ar", "ملك")]:
        search(page, word)
        assert page.inner_text("h2") == word.lower()
        for to, shown in zip(dict.fromkeys([lang, *names]), columns(page), strict=True):
            assert_ranked_alike(shown, queries.nearest(space, [word], lang, to, 20, limit=200)[0])
    page.click("#analogy-tab")
    page.focus("#analogy-a")
    for typed in ["man", "king", "Woman"]:
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
    for to, shown in zip(names, columns(page, "#analogy"), strict=True):
        assert_ranked_alike(shown, queries.nearest_to(space, ["king", "woman"], ["man"], "en", to, 20, None, 200))
    page.click("#analogy button:has-text('queen')")
    assert page.inner_text("h2") == "queen"


def test_sentences_are_tokenised_and_compared_as_the_model_does(browser, visit, translated):
    space = translated(["en", "ru"])
    page = visit(space)
    page.click("#sentences-tab")
    page.fill("#first", "The DOG, cafe\u0301.")
    page.fill("#second", "Кафе собака")
    assert page.locator("#heat tbody th").all_inner_texts() == ["the", "dog", ",", "café", "."]
    dog, sobaka = (language.vectors[1] for language in space.languages.values())
    cosine = dog @ sobaka / np.linalg.norm(dog) / np.linalg.norm(sobaka)
    best = page.locator("#heat tbody tr:nth-child(2) td:nth-of-type(2).best")
    assert float(best.inner_text()) == pytest.approx(cosine, abs=0.01)
    assert page.locator("#heat th.unknown").all_inner_texts() == [","]
    page.fill("#first", "dog " * 500)
    assert page.locator("#heat tbody tr").count() == 80
    assert "first 80" in page.inner_text("#heat-note")

    letters = "aZß İΣσ\u0301\u200c\u200d\ufeff\u00a0\x85\x1c\t\n_-'.5٣½Я狗々あーカ한ملकि😀𠀀ǅ\u212b\u3000\u180e"
    letters = [*letters, *"Il1,:/#\xad’Ａ－ﬁ🇩👍🏽\ufe0f", "&amp;", "&#x41;", "&#66;"]
    chance = random.Random(0)
    texts = ["".join(chance.choices(letters, k=12)) for _ in range(1000)]
    texts.append("レイヤーをインポート、ファイルシステムのダイアログ")
    if browser.browser_type.name == "firefox":  # its dictionaries are not ICU's, as the page's note allows for
        texts = [regex.sub(patterns.UNSPACED, "", text) for text in texts]
    for tokenizer in ("unicode", "turkic", "glottal", "words", "spaces"):
        found = page.evaluate(
            "([texts, name]) => texts.map(text => space.tokenizer.tokenize(text, name))", [texts, tokenizer]
        )
        assert found == [tokenize(text, tokenizer) for text in texts]


def test_the_page_finds_a_vector_files_words_as_embed_does(visit, plain):
    space = plain({"en": ["dog", "garden", "Paris", "U.S.", "it", "s", "学校", "去", "."]})
    page, text = visit(space), "Dog garden. (paris) U.S., It’s dog,zork 去学校"
    page.click("#sentences-tab")
    page.fill("#first", text)
    page.fill("#second", "dog")
    words, lines = read_words(space.lookup("en"), TextBlock.of([text]))
    assert page.locator("#heat tbody th").all_inner_texts() == [words[token] for token in lines.tokens]
    assert "this browser's dictionary" in page.inner_text("#heat-note")
    assert page.evaluate("() => space.find(space.languages[0], '(Dog)').text") == "dog"


def test_enter_takes_the_typed_word_however_it_is_spelt_and_no_other(visit, plain):
    page = visit(plain({"und": ["slowly", "owlet", "straße", "łódź", "søster"]}))
    for typed, word in [("strasse", "straße"), ("Lodz", "łódź"), ("soster", "søster")]:
        search(page, typed)
        assert page.inner_text("h2") == word
    page.click("#analogy-tab")
    fill(page, {"#analogy-a": "Strasse", "#analogy-b": "lodz", "#analogy-c": "søster"})  # leaving a field is enough
    assert len(columns(page, "#analogy")[0]) == 2 and "analogy-a=stra%C3%9Fe" in page.evaluate("() => location.hash")
    for field, result in [("#analogy-a", "#analogy-result"), ("#search", "#word-result")]:
        page.fill(field, "owl")
        assert page.locator(f"{field}-options bdi").all_inner_texts() == ["owlet", "slowly"]
        page.keyboard.press("Enter")
        assert page.inner_text(result) == "“owl” is not in the model."


def test_a_texts_language_is_found_or_named(visit, translated):
    page = visit(translated(["en", "ru"]))
    page.click("#analogy-tab")
    fill(page, {"#analogy-a": "мужчина", "#analogy-b": "король", "#analogy-c": "женщина"})
    assert columns(page, "#analogy")[0][0][0] == "королева"
    page.select_option("#analogy-lang", "en")
    assert "“король” is in ru, not in en." in page.inner_text("#analogy-result")
    page.click("#sentences-tab")
    fill(page, {"#first": "Это собака.", "#second": "The dog."})
    assert page.locator("#heat th.tinted").all_text_contents() == ["the", "dog", ".", "это", "собака", "."]
    assert page.locator("#sentences option:checked").all_text_contents() == ["auto: ru", "auto: en"]
    page.select_option("#first-lang", "en")
    assert "The first sentence looks like ru, but is read as en." in page.inner_text("#heat-note")


def test_an_analogys_errors_and_answers_follow_its_fields(visit, translated):
    page = visit(translated(["en"]))
    page.click("#analogy-tab")
    hint = page.inner_text("#analogy-result")
    assert hint.startswith("Type three words") and page.locator("#analogy [placeholder]").count() == 0
    fill(page, {"#analogy-a": "mann", "#analogy-b": "king"})
    assert page.inner_text("#analogy-result") == "“mann” is not in the model."
    page.fill("#analogy-a", "man")
    assert page.inner_text("#analogy-result") == hint
    page.fill("#analogy-c", "woman")
    assert columns(page, "#analogy")[0][0][0] == "queen"
    page.keyboard.press("Backspace")
    assert page.inner_text("#analogy-result") == hint


def test_headings_stay_long_words_are_whole_and_bars_are_the_scores(visit, plain):
    forms = [f"правительственн{ending}" for ending in ("ый", "ая", "ое", "ые", "ого", "ому", "ыми")]
    page = visit(plain({"en": ["government", *"abcdef"], "ru": forms}), viewport={"width": 360, "height": 640})
    search(page, "government")
    clipped = "all => all.map(word => word.scrollWidth > word.clientWidth || word.scrollHeight > word.clientHeight)"
    assert page.eval_on_selector_all(".ranked bdi", clipped) == [False] * 13
    scores = [float(score) for column in columns(page) for _, score in column]
    bars = page.eval_on_selector_all(".ranked button", "all => all.map(row => row.style.getPropertyValue('--share'))")
    assert min(scores) < 0 < max(scores)
    assert [float(bar[:-1]) / 100 for bar in bars] == pytest.approx(np.maximum(scores, 0), abs=0.006)

    page.click("#sentences-tab")
    fill(page, {"#first": "government " * 30, "#second": " ".join(forms * 5)})
    for width in (360, 1000):
        page.set_viewport_size({"width": width, "height": 640})
        page.locator("#heat td").last.evaluate("cell => cell.scrollIntoView({block: 'end', inline: 'end'})")
        for heading in (page.locator("#heat thead th").last, page.locator("#heat tbody th").last):
            box = heading.bounding_box()
            shown = page.evaluate("b => document.elementFromPoint(b.x + b.width / 2, b.y + 9)?.textContent", box)
            assert shown == heading.text_content()


def test_a_notebook_shows_the_page_in_a_sandbox(visit, plain):
    notebook = visit(plain({"en": ["dog", '"></iframe><img/src=x>', "&amp;"]}), inline=True)
    page, steps = notebook.frames[1], notebook.evaluate("() => history.length")
    page.fill("#search", "dog")
    page.press("#search", "Enter")
    assert sorted(word for word, _ in columns(page)[0]) == ['"></iframe><img/src=x>', "&amp;"]
    assert page.evaluate("() => [origin, history.length]") == ["null", steps]
    assert notebook.locator("body *").count() == 1
    assert "trust the notebook" in notebook.text_content("iframe")


def test_markup_stays_text(visit, plain):
    page = visit(plain({name: [*MARKUP, "\ud800", "x" * 5000] for name in MARKUP[:5]}))
    assert page.title() == " · ".join(["MultiVec", *MARKUP[:5]])
    assert page.locator("#legend button").all_text_contents() == MARKUP[:5]
    assert page.locator("#facts th").all_text_contents()[:5] == MARKUP[:5]
    for word in MARKUP:
        search(page, word)
        assert page.inner_text("h2") == word
    assert page.locator("img").count() == 0
    assert page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none'")


@pytest.mark.parametrize("vectors", [[[1.0]], [[0, 0], [1, 0], [0, 0]]], ids=["one number", "zeros"])
def test_the_smallest_vector_files(visit, plain, vectors):
    space = plain({"und": ["a", "b", "c"][: len(vectors)]}, vectors)
    page = visit(dataclasses.replace(space, losses=(1.0, float("nan"))))
    search(page, "a")
    assert "no neighbours" in page.inner_text("#word")
    page.click("#sentences-tab")
    page.fill("#first", "a b")
    page.fill("#second", "a")
    assert page.locator("#heat tbody td").first.inner_text() == ("1.00" if len(vectors) == 1 else ".00")
    assert not page.is_visible("#legend")


def test_a_score_of_zero_has_no_sign(visit, plain):
    page = visit(plain({"und": ["a", "b"]}, [[127, *[0] * 5], [-1, *[127] * 5]]))
    search(page, "a")
    assert columns(page) == [[["b", "0.00"]]]
