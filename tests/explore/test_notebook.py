import dataclasses
import itertools
import subprocess
import sys
import warnings

import lxml.html
import numpy as np
import pytest

from multivec import Model
from multivec.base.errors import InputError, MissingExtraError, UnknownWordError
from multivec.data.vectors.storage import Storage
from multivec.data.vectors.subwords import NgramIndex, Subwords
from multivec.jobs.explore import summary_html
from multivec.jobs.explore.plots import plot_alignment, plot_loss, plot_words

AWKWARD = ["$x$", "_a", r"$\broken{$", "a^b"]


def test_summary_gives_the_facts_and_the_curve(translated):
    space = dataclasses.replace(translated(["en", "ru"]), losses=tuple(1 / epoch for epoch in range(1, 5001)))
    summary = lxml.html.fromstring(summary_html(space))
    facts = {row[0].text_content(): row[1].text for row in summary.iter("tr")}
    assert facts["ru"] == "400 words, seen 401,000 times"
    assert (facts["Dimensions"], facts["Loss"]) == ("32", "0.0002 after 5,000 epochs")
    points = summary.find(".//polyline").get("points").split()
    assert (points[0], points[-1]) == ("60.0,14.0", "330.0,110.0") and len(points) < 302


def test_summary_escapes_names_and_leaves_out_what_a_vector_file_lacks(plain):
    summary = lxml.html.fromstring(summary_html(plain({"<b>&amp;": ["a"]})))
    assert [cell.text_content() for cell in summary.iter("th")] == ["<b>&amp;", "Dimensions", "Tokenizer"]
    assert summary.find(".//svg") is None


def test_summary_and_figures_need_no_numba():
    code = "import sys, multivec.jobs.explore.plots; sys.exit('numba' in sys.modules or 'matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_words_find_their_language_and_lie_by_their_translations(translated):
    figure = plot_words(translated(["en", "ru"]), "dog cat house Собака кошка дом")
    english, russian = (dots.get_offsets() for dots in figure.axes[0].collections)
    assert [((russian - point) ** 2).sum(axis=1).argmin() for point in english] == [0, 1, 2]
    assert figure._repr_png_().startswith(b"\x89PNG")
    for first, second in itertools.combinations(figure.axes[0].texts, 2):
        assert not first.get_window_extent().overlaps(second.get_window_extent())
    assert figure.canvas.manager is None  # pyplot does not know it, so a notebook shows it once


def test_the_language_of_an_unseen_word_is_not_guessed(translated):
    subwords = Subwords(NgramIndex(5, 3, 4), Storage(np.ones((5, 32), np.float32)))
    space = dataclasses.replace(translated(["en", "ru"]), subwords=subwords)
    with pytest.raises(UnknownWordError, match="set lang"):
        plot_words(space, ["собаки"])
    assert plot_words(space, ["собаки"], "ru").legends[0].get_texts()[0].get_text() == "ru"


def test_words_stay_text(plain):
    space = plain({"_a": AWKWARD, r"$\broken{$": AWKWARD})
    figure = plot_words(space, dict.fromkeys(space.languages, AWKWARD))
    assert [text.get_text() for text in figure.legends[0].get_texts()] == list(space.languages)
    assert [text.get_text() for text in figure.axes[0].texts] == AWKWARD * 2
    for drawn in (figure, plot_alignment(AWKWARD, AWKWARD, []), plot_words(space, ["$x$"], "_a")):
        assert drawn._repr_png_()  # the broken formula would raise, if it were read as one


def test_alignment_and_loss_show_their_numbers(translated):
    axes = plot_alignment("a red car", ["ein", "Auto"], [(0, 0), (2, 1)]).axes[0]
    assert axes.images[0].get_array().tolist() == [[1, 0], [0, 0], [0, 1]]
    assert [label.get_text() for label in axes.get_yticklabels()] == ["a", "red", "car"]
    assert plot_loss(translated(["en"])).axes[0].lines[0].get_xydata().tolist() == [[1, 3], [2, 2.5], [3, 2.25]]


def test_bad_input_names_its_cause(plain):
    space = plain({"en": ["dog"]})
    with pytest.raises(UnknownWordError, match="did you mean 'dog'"):
        plot_words(space, ["dug"])
    with pytest.raises(InputError, match="1 to 2,000 words"):
        plot_words(space, [])
    with pytest.raises(InputError, match="link 0--1 is outside"):
        plot_alignment("a", "b", [(0, -1)])
    with pytest.raises(InputError, match="no loss"):
        plot_loss(space)


def test_a_missing_extra_names_the_install_command(plain, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(MissingExtraError, match=r"multivec-toolkit\[plot\]"):
        plot_words(plain({"en": ["dog"]}), ["dog"])


@pytest.mark.filterwarnings("ignore:Matplotlib knows no font")
@pytest.mark.parametrize("tokenizer", ["unicode", "spaces"])
@pytest.mark.parametrize("first", ["president visited China", ["president", "visited", "China"]])
@pytest.mark.parametrize("second", ["总统访问中国", "总统 访问 中国", ("总统", "访问", "中国")])
def test_an_alignment_has_a_cell_for_each_word(plain, tokenizer, first, second):
    space = plain({"en": ["president", "visited", "china"], "zh": ["总统", "访问", "中国"]}, np.eye(3))
    axes = Model(dataclasses.replace(space, tokenizer=tokenizer)).plot_alignment(first, second).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["总统", "访问", "中国"]
    assert axes.images[0].get_array().tolist() == np.eye(3).tolist()


def test_letters_come_from_a_font_that_has_them(plain, monkeypatch):
    from matplotlib.font_manager import fontManager

    monkeypatch.setattr(fontManager, "ttflist", [font for font in fontManager.ttflist if "mpl-data" in font.fname])
    with warnings.catch_warnings(action="error"):  # of Matplotlib's fonts, only STIX has の
        assert plot_alignment("of", "の", [])._repr_png_() and plot_words(plain({"ja": ["の"]}), "の")._repr_png_()
    with pytest.warns(UserWarning, match="no font with 狗"):
        plot_alignment("dog", "狗", [])
