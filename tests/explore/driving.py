"""What the browser tests do to the page, and read from it."""

import pytest


def only_in_chromium(reason):
    skipped = pytest.param("firefox", marks=pytest.mark.skip(reason))
    return pytest.mark.parametrize("browser", ["chromium", skipped], indirect=True)


def search(page, text):
    page.fill("#search", text)
    page.keyboard.press("Enter")


def fill(page, texts):
    for field, text in texts.items():
        page.fill(field, text)


def go_back(page, steps=1):
    """Playwright's own waits in Firefox for a load, which a step within one page does not bring."""
    page.evaluate("n => new Promise(done => (addEventListener('popstate', () => done()), history.go(-n)))", steps)


def columns(page, panel="#word"):
    """Each shown column's (word, score) pairs."""
    script = "lists => lists.map(ol => [...ol.children].map(li => li.innerText.split('\\n')))"
    return page.eval_on_selector_all(f"{panel} ol", script)


def labels(page):
    return page.evaluate("() => (map.draw(), map.labels.placed.map(l => [l.word.text, l.left, l.top, l.width]))")


def camera(page):
    return page.evaluate("() => [map.camera.x, map.camera.y, map.camera.zoom]")
