"""Using the page with a keyboard, a mouse and fingers, in windows of several sizes."""

import itertools

import pytest
from explore.driving import camera, columns, fill, labels, only_in_chromium, search


def is_uncovered(locator):
    """Whether a user sees the element's middle without scrolling."""
    return locator.evaluate("""element => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }""")


def test_everything_works_by_keyboard(visit, translated):
    tall = {"width": 1000, "height": 900}  # in Firefox, Tab also stops at a panel that scrolls
    page = visit(translated(["en", "ru"]), viewport=tall)
    page.keyboard.type("/CAFE")
    assert page.locator("#search-options bdi").all_inner_texts() == ["café"]
    page.fill("#search", "корол")
    for key in ["ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("h2") == "королева"
    first = columns(page)[0][0][0]
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    assert page.inner_text("h2:focus") == first
    page.press("#word-tab", "ArrowLeft")
    assert page.is_visible("#facts svg") and "skipgram" in page.inner_text("#facts")

    page.press("#map", "0")
    page.keyboard.press("+")
    page.keyboard.press("ArrowRight")
    x, y, zoom = camera(page)
    assert x > 0 and (y, zoom) == (0, 2)
    page.keyboard.press("Enter")
    assert page.is_visible("h2")
    page.keyboard.press("Escape")
    assert page.is_visible("#welcome")
    search(page, "unicorn")
    assert "“unicorn” is not in the model" in page.inner_text("#word")


def test_the_map_zooms_and_its_labels_never_overlap(visit, translated):
    page = visit(translated(["en", "ru"], size=1000), reduced_motion="no-preference")
    stage = page.locator("#map").bounding_box()
    word, left, top, width = labels(page)[0]
    page.mouse.click(stage["x"] + left + width / 2, stage["y"] + top + 7)
    assert page.inner_text("h2") == word
    page.wait_for_function("() => map.camera.zoom > 1")
    for _ in range(4):
        placed = labels(page)
        assert len(placed) > 5
        for (_, *a), (_, *b) in itertools.combinations(placed, 2):
            assert a[0] + a[2] <= b[0] or b[0] + b[2] <= a[0] or abs(a[1] - b[1]) >= 15
        zoom = camera(page)[2]
        page.mouse.wheel(0, 200)
        page.wait_for_function("zoom => map.camera.zoom != zoom || zoom == 0.6", arg=zoom)
    page.click("#legend button:has-text('en')")
    assert page.evaluate("() => (map.draw(), [...new Set(map.labels.placed.map(l => l.word.language.name))])") == ["ru"]


@only_in_chromium("Firefox's driver has no fingers and no dark mode")
def test_a_phone_pans_and_pinches_in_the_dark(visit, translated):
    phone = {"viewport": {"width": 340, "height": 680}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    page = visit(translated(["en", "ar", "zh"]), **phone)
    session = page.context.new_cdp_session(page)

    def touch(*moves):
        for kind, fingers in zip(["touchStart", "touchMove", "touchEnd"], [*moves, []], strict=True):
            points = [{"x": x, "y": 250, "id": finger} for finger, x in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch([100], [160])
    page.wait_for_function("() => map.camera.x < 0 && map.camera.zoom == 1")
    touch([140, 200], [110, 230])
    page.wait_for_function("() => Math.abs(map.camera.zoom - 2) < 0.01")
    assert page.is_visible("#welcome")  # neither gesture was taken for a tap
    word, left, top, width = labels(page)[0]
    page.tap("#map", position={"x": left + width / 2, "y": top + 7})
    assert page.inner_text("h2") == word
    page.tap("#let-go")
    assert page.is_visible("#welcome")

    assert page.evaluate("() => map.context.getImageData(0, 0, 1, 1).data[0]") < 60
    page.emulate_media(color_scheme="light")
    page.wait_for_function("() => map.context.getImageData(0, 0, 1, 1).data[0] > 200")
    search(page, "كلب")
    page.tap("#sentences-tab")
    for field in ("#first", "#second"):
        page.fill(field, "the dog " * 20)
    for tab in page.get_by_role("tab").all():
        tab.tap()
        assert page.evaluate("() => document.documentElement.scrollWidth") == 340


@only_in_chromium("Firefox's driver makes two single clicks of a double one")
def test_a_double_click_picks_one_word(visit, translated):
    page = visit(translated(["en", "ru"]))
    stage = page.locator("#map").bounding_box()
    word, left, top, width = labels(page)[0]
    page.mouse.move(stage["x"] + left + width / 2, stage["y"] + top + 7)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.evaluate("() => map.draw()")  # as happens between the two clicks of a hand
    assert page.inner_text("h2") == word
    neighbour = columns(page)[0][0][0]
    page.dblclick("#word li button >> nth=0")
    assert page.inner_text("h2") == neighbour


def test_a_stray_click_keeps_the_word(visit, translated):
    page = visit(translated(["en"]))
    search(page, "dog")
    page.evaluate("() => (map.camera.flyTo(2, 2, 50), map.draw())")
    page.click("#map")
    assert page.inner_text("h2") == "dog"


def test_enter_picks_the_highlighted_label(visit, translated):
    page = visit(translated(["en", "ru"], size=1000))
    page.press("#map", "+")
    # The label's end goes to the middle, where another word's dot is nearer than its own.
    word = page.evaluate("""() => {
      const { camera } = map, [x, y] = [camera.width / 2, camera.height / 2];
      const distance = word => Math.hypot(camera.screenX(word) - x, camera.screenY(word) - y);
      for (let tries = 0; tries < 50; tries++) {
        map.draw();
        const covering = map.labels.at(x, y)?.word;
        if (covering && space.words.some(word => distance(word) < distance(covering))) return covering.text;
        const { left, top } = map.labels.placed[tries];
        camera.pan(x - left - 4, y - top - 7);
      }
    }""")
    plate_is_ink = """text => {
      map.draw();
      const { left, top, width } = map.labels.placed.find(({ word }) => word.text === text);
      const [red, green, blue] = map.context.getImageData(left + width / 2, top - 3, 1, 1).data;
      return `rgb(${red}, ${green}, ${blue})` === map.ink;
    }"""
    assert page.evaluate(plate_is_ink, word)
    page.focus("#zoom-in")
    assert not page.evaluate(plate_is_ink, word)
    page.press("#map", "Enter")
    assert page.inner_text("h2") == word

    for key in ["0", "ArrowLeft", "Shift+ArrowUp"]:
        page.keyboard.press(key)
    x, y, _ = camera(page)
    assert x / y == pytest.approx(6)
    highlighted = page.evaluate("() => (map.draw(), map.aimed.text)")
    assert page.evaluate(plate_is_ink, highlighted)
    page.keyboard.press("Enter")
    assert page.inner_text("h2") == highlighted


def test_small_windows_show_the_heat_map_and_never_scroll_sideways(visit, translated):
    page = visit(translated(["en", "ru"]))
    page.click("#sentences-tab")
    page.select_option("#second-lang", "en")  # so that the note below the heat map is at its longest
    fill(page, {"#first": "dog unemployment " * 41, "#second": "собака Arbeitslosigkeit " * 6})
    cells = page.locator("#heat tbody td")
    for width, height in [(844, 390), (911, 430), (683, 320), (911, 580)]:
        page.set_viewport_size({"width": width, "height": height})
        page.eval_on_selector_all("#heat, #sentences", "all => all.forEach(box => box.scrollTo(0, 0))")
        assert is_uncovered(cells.first), (width, height)
        cells.last.evaluate("cell => cell.scrollIntoView({block: 'end', inline: 'end'})")
        assert is_uncovered(cells.last) and is_uncovered(page.locator("#heat thead th").last), (width, height)
    page.set_viewport_size({"width": 320, "height": 568})
    overflow = "tab => (tab.click(), document.documentElement.scrollWidth - document.documentElement.clientWidth)"
    assert page.get_by_role("tab").evaluate_all(f"tabs => tabs.map({overflow})") == [0] * 4


def test_an_analogy_follows_the_suggestions_that_were_chosen(visit, plain):
    shared = ["hand", "arm", "finger"]
    longer = [f"finger{ending}" for ending in ("hut", "nagel", "spitze", "abdruck", "abdrücke", "zeig")]
    page = visit(plain({"en": ["the", "toe", "leg", *shared], "de": [*shared, *longer, "bein"]}))
    page.click("#analogy-tab")
    language = page.locator("#analogy h3 bdi").first
    fields = dict(zip(["#analogy-a", "#analogy-b", "#analogy-c"], shared, strict=True))
    fill(page, fields)
    assert language.inner_text() == "de"
    assert page.locator("#analogy-c-options [role=option]").count() == 8
    assert all(is_uncovered(answer) for answer in page.locator("#analogy li:first-child").all())
    for field, word in fields.items():
        page.fill(field, word)
        page.click(f"{field}-options [role=option]:has(small:text-is('en'))")
    assert language.inner_text() == "en"
    page.reload()
    assert language.inner_text() == "en"

    page.fill("#analogy-a", "arm")
    page.keyboard.press("Tab")  # the mark is on the English word, so Tab does not change the language
    assert language.inner_text() == "en"
    page.fill("#analogy-a", "han")
    for key in ["ArrowDown", "Tab"]:
        page.keyboard.press(key)
    assert (page.input_value("#analogy-a"), language.inner_text()) == ("hand", "de")
    assert page.is_visible("#analogy-b:focus")
    page.fill("#analogy-b", "fing")
    page.keyboard.press("Tab")  # nothing is marked
    assert page.input_value("#analogy-b") == "fing"


def test_a_double_click_on_a_suggestion_picks_that_word(visit, translated):
    page = visit(translated(["en", "ru"]))
    # Firefox's driver sends two single clicks, which a busy machine could set too far apart.
    page.evaluate("() => Object.defineProperty(Event.prototype, 'timeStamp', { value: 0 })")
    tab = page.locator("#analogy-tab").bounding_box()
    middle = (tab["x"] + tab["width"] / 2, tab["y"] + tab["height"] / 2)
    page.fill("#search", "hou")
    page.mouse.dblclick(*middle)
    assert page.inner_text("h2:visible") == "house"
    page.click("#sentences-tab")
    page.mouse.click(*middle)
    assert page.is_visible("#analogy")


def test_the_search_field_follows_the_word_and_lets_it_go(visit, translated):
    page = visit(translated(["en", "ru"]))
    assert not page.is_visible("#let-go")
    search(page, "dog")
    page.click("#word li button:has-text('собака')")
    assert page.input_value("#search") == "собака"
    page.click("#search")
    page.keyboard.type("cat\n")  # typing replaces the old word
    assert page.inner_text("h2") == "cat"
    page.fill("#search", "")
    page.click("#let-go")
    assert page.is_visible("#welcome") and not page.is_visible("#let-go")
    assert page.evaluate("() => [location.hash, (map.draw(), map.labels.placed.some(l => l.marked))]") == ["", False]
    search(page, "dog")
    page.keyboard.press("Escape")
    assert page.is_visible("#welcome") and page.input_value("#search") == ""


@pytest.mark.parametrize("place", ["x = dog.x, word.y = dog.y", "x = dog.x + 9"], ids=["on the word", "out of view"])
def test_the_best_translation_has_a_label(visit, translated, place):
    page = visit(translated(["en", "ru", "zh", "ar"], size=100), viewport={"width": 360, "height": 640})
    search(page, "dog")
    page.evaluate(f"""() => {{
      const dog = view.word;
      for (const to of space.languages) space.nearest(dog, to).slice(0, 2).forEach(({{ word }}) => (word.{place}));
    }}""")
    best = [column[0][0] for column in columns(page)]
    placed = {word: {"x": left + width / 2, "y": top + 7} for word, left, top, width in labels(page)}
    assert best[1:] == ["собака", "狗", "كلب"] and {"dog", *best} <= set(placed)
    page.click("#map", position=placed["собака"])
    assert page.inner_text("h2") == "собака"
