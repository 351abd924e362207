"""The page's address and the browser's history."""

from urllib.parse import parse_qsl

from explore.driving import columns, fill, go_back, search

# Keystrokes that come faster than any timer, however busy the machine is.
TYPE_AT_ONCE = """(field, text) => {
  for (const letter of text) field.value += letter, field.dispatchEvent(new Event("input", { bubbles: true }));
}"""


def address(page):
    return dict(parse_qsl(page.evaluate("() => location.hash.slice(1)")))


def sentences(page):
    return [page.input_value(field) for field in ("#first", "#second")]


def test_the_address_keeps_the_word_the_tab_and_the_typed_texts(visit, translated):
    page = visit(translated(["en", "ru"]))
    search(page, "dog")
    page.click("#word li button:has-text('собака')")
    page.reload()
    assert page.inner_text("h2") == "собака"
    page.click("#analogy-tab")
    fill(page, {"#analogy-a": "man", "#analogy-b": "king", "#analogy-c": "wom"})
    page.click("#analogy-c-options >> text=woman")
    page.reload()
    assert columns(page, "#analogy")[0][0][0] == "queen"
    page.click("#sentences-tab")
    page.select_option("#second-lang", "en")
    fill(page, {"#first": "кафе & #1 + 5%", "#second": "dog"})
    page.reload()
    assert [page.input_value(field) for field in ("#first", "#second-lang")] == ["кафе & #1 + 5%", "en"]
    assert page.locator("#heat thead th").all_inner_texts() == ["dog"]
    for _ in range(3):  # typing adds no steps
        go_back(page)
    assert page.inner_text("h2:visible") == "dog"
    go_back(page)
    assert page.is_visible("#welcome")

    page.goto(f"{page.url}#tab=constructor&lang=xx&analogy-lang=xx&word=<img/src=x>%")
    assert page.inner_text("#word-result p:visible") == "“<img/src=x>%” is not in the model."
    page.click("#analogy-tab")
    assert page.locator("#analogy-lang option:checked").text_content() == "auto"


def test_going_back_keeps_the_typed_sentences(visit, translated):
    page = visit(translated(["en", "ru"]))
    page.click("#sentences-tab")
    page.fill("#first", "the dog")
    page.eval_on_selector("#second", f"field => (({TYPE_AT_ONCE})(field, 'это собака'), history.back())")
    page.wait_for_selector("#welcome")
    assert address(page) == {}
    go_back(page, -1)  # forward, to a step that was left before its address had caught up
    assert sentences(page) == ["the dog", "это собака"] and address(page)["second"] == "это собака"
    go_back(page)
    page.click("#sentences-tab")
    assert sentences(page) == ["the dog", "это собака"] and page.locator("#heat tbody td").count() == 4


def test_the_address_holds_only_what_is_on_show(visit, translated):
    page = visit(translated(["en", "ru"]))
    search(page, "cat")
    page.click("#sentences-tab")
    page.fill("#first", "a secret")
    assert address(page) == {"tab": "sentences", "first": "a secret"}
    page.click("#analogy-tab")
    fill(page, {"#analogy-a": "man", "#analogy-b": "king", "#analogy-c": "woman"})
    assert address(page) == {"tab": "analogy", "analogy-a": "man", "analogy-b": "king", "analogy-c": "woman"}
    page.click("#analogy li button >> nth=0")
    assert address(page) == {"word": "queen", "lang": "en"}
    page.reload()
    page.click("#sentences-tab")
    assert sentences(page) == ["a secret", ""]

    page.evaluate("""() => {
      const replaceState = history.replaceState.bind(history);
      window.writes = 0, history.replaceState = (...given) => (writes++, replaceState(...given));
    }""")
    page.eval_on_selector("#second", TYPE_AT_ONCE, "the dog and the cat")
    page.wait_for_function("() => location.hash.endsWith('second=the+dog+and+the+cat')")
    assert page.evaluate("() => writes") == 2
    typing_then_leaving = f"field => (field.focus(), ({TYPE_AT_ONCE})(field, ' too'), field.blur(), location.hash)"
    assert page.eval_on_selector("#second", typing_then_leaving).endswith("cat+too")
