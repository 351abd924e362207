"""How often the language of a short text is guessed rightly, with small and large vocabularies.

The vocabularies are counted on parallel-en-de. The texts are runs of words from newstest2013, in English and German.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from common import lines, print_table

from multivec.base.text.block import TokenBlock
from multivec.base.text.language_guesser import LanguageGuesser, SearchedTexts
from multivec.base.text.scan import scan
from multivec.base.text.tokenizers import has_letter, tokenize

LANGS = ("en", "de")


def frequent_words(data: Path, lang: str, line_count: int) -> list[str]:
    counts = Counter(tokenize(" ".join(islice(lines(data, f"parallel-en-de/ted.{lang}.xz"), line_count))))
    return [word for word, count in counts.most_common() if count > 1]


def runs_of_words(sentences: list[list[str]], length: int) -> list[list[str]]:
    chance = random.Random(1)
    starts = [(words, chance.randint(0, len(words) - length)) for words in sentences if len(words) >= length]
    return [words[start : start + length] for words, start in starts]


def percent_taken_for(guesser: LanguageGuesser, lang: str, texts: list[list[str]], index: Counter | None) -> float:
    """With `index`, the document frequencies of some English texts, the texts are queries to those."""
    words, tokens = scan(TokenBlock(texts), "spaces")
    searched = index and SearchedTexts("en", np.array([index[word] for word in words]), index.total())
    return 100 * float(np.mean(guesser.of_lines(words, tokens, searched) == LANGS.index(lang)))


def rows(data: Path) -> Iterator[list[object]]:
    news = {
        lang: [list(filter(has_letter, tokenize(line))) for line in lines(data, f"retrieval/newstest2013.{lang}")]
        for lang in LANGS
    }
    index = Counter(word for words in news["en"][2000:] for word in set(words))
    for line_count in (500, 5000, 50_000):
        guesser = LanguageGuesser({lang: frequent_words(data, lang, line_count) for lang in LANGS})
        for length in (1, 2, 10):
            texts = {lang: runs_of_words(news[lang][:2000], length) for lang in LANGS}
            alone = np.mean([percent_taken_for(guesser, lang, texts[lang], None) for lang in LANGS])
            as_queries = [percent_taken_for(guesser, lang, texts[lang], index) for lang in LANGS]
            warned = [np.mean([guesser.of_text(text, "en") != "en" for text in texts[lang]]) for lang in LANGS]
            yield [line_count, length, float(alone), *as_queries, *(100 * float(share) for share in warned)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    header = ["lines counted", "words", "right", "English queries right", "German queries right"]
    print_table([*header, "English that contradicts en", "German that contradicts en"], rows(parser.parse_args().data))
