"""Prepare a model to be continued: name its language, and match its words to the new text's tokenizer.

`inheriting.py` then copies its weights, and `objectives/anchor.py` keeps them from being forgotten.
"""

from dataclasses import replace

from multivec.base.errors import InputError, warn
from multivec.base.system import progress
from multivec.base.text.language_guesser import LanguageGuesser
from multivec.base.text.languages import UNNAMED
from multivec.base.text.tokenizers import Tokenizer, rules_for, tokenize
from multivec.data.io.file_names import language_in_name
from multivec.data.space import Space
from multivec.engines.corpus.encoded import Corpus
from multivec.engines.language_choice import guess_language

# To find a model's language, this many of its most frequent words are used. Its rare words include many foreign ones.
_MODEL_WORDS = 20_000


def with_named_language(start: Space, corpus: Corpus, path: str) -> Space:
    """Give an unnamed model the corpus's language that its file name mentions, or else that its words match best."""
    if list(start.languages) != [UNNAMED] or UNNAMED in corpus.vocabularies:
        return start
    lang = language_in_name(path, corpus.vocabularies) or _best_known_language(start, corpus)
    if len(corpus.vocabularies) > 1:
        progress.note(f"The vectors of init name no language; they are taken for {lang}.")
    return replace(start, languages={lang: start.languages[UNNAMED]})


def _best_known_language(start: Space, corpus: Corpus) -> str:
    guesser = LanguageGuesser({lang: vocabulary.words for lang, vocabulary in corpus.vocabularies.items()})
    lang = guesser.clear_language(start.languages[UNNAMED].vocabulary.frequent_words(_MODEL_WORDS))
    if lang is None:
        example = guesser.languages[0]
        raise InputError(
            f"init names no language, and its words do not tell which of {', '.join(guesser.languages)} it is in; "
            f"give it as a file, and put its language in the file's name, as in vectors.{example}.vec or "
            f"model.{example}.multivec"
        )
    return lang


def leaves_tokenizer_open(start: Space) -> bool:
    """Tell whether the new text may be split by another tokenizer than the model's.

    That is so for a vector file, which does not record how its text was split. But if most of its keys are not single
    words, as with URLs, they must stay whole.
    """
    if start.settings or start.pairs or start.tokenizer != "spaces":
        return False
    keys = [key for language in start.languages.values() for key in language.vocabulary.frequent_words(1000)]
    single_words = [key for key in keys if len(tokenize(key)) == 1]
    return len(single_words) > len(keys) / 2


def with_tokenizer(start: Space, tokenizer: Tokenizer) -> Space:
    """Normalise a vector file's words as the tokenizer normalises the new text.

    Otherwise the file's "Haus" would never occur in the text, and the text's "haus" would start from nothing.
    """
    if tokenizer == start.tokenizer or not leaves_tokenizer_open(start):
        return start
    languages = {lang: language.folded(rules_for(tokenizer, lang)) for lang, language in start.languages.items()}
    if languages != start.languages:
        words_before = sum(len(language.vocabulary) for language in start.languages.values())
        words_after = sum(len(language.vocabulary) for language in languages.values())
        warn(
            f"the words of init were lower-cased, as the text is: {words_before:,} became {words_after:,}; "
            "to keep them as they are, tokenise the text and set tokenizer to spaces"
        )
    return replace(start, languages=languages, tokenizer=tokenizer)


def warn_of_swapped_languages(start: Space, corpus: Corpus) -> None:
    """Warn if a text looks like another of the model's languages, since it would teach its language foreign words."""
    for lang, vocabulary in corpus.vocabularies.items():
        if lang not in start.languages:
            continue
        likely = guess_language(start, [vocabulary.words[:200]], lang)
        if likely != lang:
            warn(
                f"the text that is read as {lang} looks like init's {likely}; "
                "check lang or langs, and the order of the inputs"
            )
