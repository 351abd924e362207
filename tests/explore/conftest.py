import os
import shutil

import numpy as np
import pytest

from multivec.data.settings import Settings
from multivec.data.space import Space
from multivec.data.vectors.language import Language
from multivec.data.vectors.vocabulary import Vocabulary
from multivec.jobs.explore import write_page
from multivec.model import Model

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_PREFERENCES = {  # added to Playwright's own, which turn off updates, health reports and safe browsing
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "ui.prefersReducedMotion": 1,  # the driver cannot set this for each page
}
FIREFOX_OPTIONS = {
    "channel": "moz-firefox",  # an ordinary build, not Playwright's patched one
    "firefox_user_prefs": FIREFOX_PREFERENCES,
    "env": os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # or it ignores services.settings.server
}
BROWSERS = {  # each one's programs, and how to launch it
    "chromium": (["chromium", "chromium-browser"], {"args": CHROMIUM_FLAGS}),
    "firefox": (["firefox-esr"], FIREFOX_OPTIONS),
}
FIRST_WORDS = {
    "en": ["the", "dog", "cat", "house", "man", "king", "woman", "queen", ".", "café"],
    "ru": ["это", "собака", "кошка", "дом", "мужчина", "король", "женщина", "королева", ".", "кафе"],
    "zh": ["这", "狗", "猫", "家", "男", "王", "女", "后", "。", "咖"],
    "ar": ["هذا", "كلب", "قطة", "بيت", "رجل", "ملك", "امرأة", "ملكة", ".", "مقهى"],
}


@pytest.fixture(scope="session")
def translated():
    """Makes a space in which equal rows are translations. Words fall into 20 topics, and each language lies apart."""

    def make(names, size=400, dim=32):
        random = np.random.default_rng(1)
        meanings = random.normal(size=(20, dim))[np.arange(size) % 20] + 0.7 * random.normal(size=(size, dim))
        meanings[7] = meanings[5] - meanings[4] + meanings[6]
        languages = {}
        for name in names:
            words = FIRST_WORDS[name] + [f"{name}{row}" for row in range(10, size)]
            vectors = meanings + 0.3 * random.normal(size=(size, dim)) + 1.5 * random.normal(size=dim)
            languages[name] = Language.of(Vocabulary(words, np.arange(size, 0, -1) * 5), vectors.astype(np.float32))
        return Space(languages, "words", Settings(dim=dim), losses=(3.0, 2.5, 2.25))

    return make


@pytest.fixture(scope="session")
def plain():
    """Makes a space as a vector file gives it, from each language's words."""

    def make(words, vectors=None):
        random = np.random.default_rng(2)
        matrices = {name: random.normal(size=(len(words[name]), 8)) if vectors is None else vectors for name in words}
        return Space({name: Language.of(Vocabulary(words[name]), np.float32(matrices[name])) for name in words})

    return make


@pytest.fixture(scope="session", params=BROWSERS)
def browser(request):
    programs, options = BROWSERS[request.param]
    do_without = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    path = next(filter(None, map(shutil.which, programs)), None)
    if path is None:
        do_without(f"{programs[0]} is not on the PATH")
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            launched = playwright[request.param].launch(executable_path=path, **options)
            launched.new_context().close()
        except Error as error:  # Firefox lacks the commands that a later Playwright sends
            do_without(f"this Playwright cannot drive {path}: {error}")
        yield launched


def new_page(browser, faults, **options):
    """A page in a context of its own, which adds its errors and its requests for other files to `faults`."""
    page = browser.new_context(**({"reduced_motion": "reduce", "offline": True} | options)).new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: faults.append(request.url))
    return page


@pytest.fixture(scope="session")
def shared_page(browser):
    """One page and its faults for most tests, since opening a page takes longer than most tests do."""
    faults = []
    return new_page(browser, faults), faults


@pytest.fixture
def visit(browser, shared_page, tmp_path):
    """Opens a space's page. Any script error, policy violation or request for another file fails the test.

    With `inline`, the file stands for a notebook, and holds what `model.explore()` gives a cell. A notebook gets a
    page of its own, with an empty history, and so does a visit with `options` for the browser.
    """
    shared, faults = shared_page
    own_pages, urls = [], []
    faults.clear()

    def open_page(space, words=20_000, inline=False, viewport=None, **options):
        path = tmp_path / f"{len(urls)}.html"
        urls.append(path.as_uri())
        if inline:
            path.write_text(f"<meta charset=utf-8>{Model(space).explore(words=words)._repr_html_()}", encoding="utf-8")
        else:
            write_page(space, path, words)
        page = shared
        if inline or options:
            page = new_page(browser, faults, **options)
            own_pages.append(page)
        page.set_viewport_size(viewport or {"width": 1000, "height": 640})
        page.goto(path.as_uri())
        page.frames[-1].wait_for_function("() => map.labels.placed.length > 0")
        return page

    yield open_page
    for page in own_pages:
        page.context.close()
    assert [fault for fault in faults if fault not in urls] == []
