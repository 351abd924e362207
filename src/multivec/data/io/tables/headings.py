"""Recognising a column's heading.

A known heading names a language, or has a role: a word such as `text`, `id` or `label` that says what the column holds.
"""

import re

from multivec.base.text.languages import is_unmistakable, language_named
from multivec.data.io.tables.cells import NUMBER

# A longer cell is data.
_MAX_HEADING_LENGTH = 60
# Only so many cells of a row are compared with the known headings, since looking up a language is slow.
MAX_COMPARED_CELLS = 100

# The words that give a column each role. If a heading has words of two roles, as text_id has, the earlier role wins.
_ROLE_WORDS = {
    "id": "id|uid|qid|key|index|idx|nr|#",
    "score": "score|similarity|sim|simlex|relatedness|rating|gold|human|mean|average",
    "label": "labels?|class|category|categories|topics?|sentiment|intent|tags?|klasse|kategorie",
    "source": "source|src|msgid|original|quelle|quelltext|ausgangstext|input",
    "target": "target|tgt|trg|msgstr|translation|translated|ziel|zieltext|übersetzung|traduction|output",
    "text": "texts?|texte|sentences?|sent|content|body|document|segment|review|tweet|words?|wort|term|[sw](?=[12])",
}
_ROLE_PATTERNS = {name: re.compile(rf"({words})\d*") for name, words in _ROLE_WORDS.items()}
# These head a score by themselves, but not in gold_label or human_translation.
_SCORES_WHEN_ALONE = ("gold", "human")
_TEXT_ROLES = ("source", "target", "text")
# Words that only tell similar columns apart, as in "Word 2", text_a or first_text.
_QUALIFIER = re.compile(r"\d+|[ab]|doc|query|question|first|second")
# Usual headings of a table's only column. In a table of several, they would not tell which column is the text.
_LIST_HEADING = re.compile(
    "((search|key|product|item|user|customer|page|job) )?(quer(y|ies)|key ?words?|words?|terms?|titles?|headlines?"
    "|subjects?|names?|phrases?|expressions?|lemmas?|tokens?|entry|entries|items?|strings?|values?|lines?|questions?"
    "|answers?|responses?|prompts?|comments?|reviews|tweets|feedback|messages?|descriptions?|summary|abstract"
    "|captions?|utterances?|paragraphs?|passages?|documents|segments|vocab|vocabulary|terminology|word ?list"
    "|begriffe?|suchbegriffe?|benennung|bezeichnung|stichwort|wörter|satz|titel|fragen?|kommentare?|beschreibung"
    "|mots?|termes?|titres?|requêtes?|palabras?|términos?|textos?|títulos?|frases?|parol[ae]|testo"
    "|слово|термин|текст|запрос|词语|术语|文本|标题|単語|用語|テキスト)"
)


def could_be_heading(cell: str) -> bool:
    """Tell whether a cell is short, and does not end as a sentence does."""
    return len(cell) <= _MAX_HEADING_LENGTH and not cell.endswith((".", "!", "?"))


def heading_words(heading: str) -> list[str]:
    """Split a heading into lower-case words. source_text and sourceText have two words, but SimLex has one."""
    spaced = re.sub(r"(?<=[a-z])(?<!Sim)(?=[A-Z])", " ", heading[:100])
    return re.findall(r"[^\W_]+|^#$", spaced.lower())


def role(heading: str) -> str | None:
    """Return what a heading says that its column holds: "id", "score", "label", "source", "target" or "text".

    Every word of the heading must be known. So "Source text", doc_id and word1 have a role, but user_id has none.
    """
    if not could_be_heading(heading):
        return None
    words = [word for word in heading_words(heading) if not _QUALIFIER.fullmatch(word)]
    roles = {_word_role(word) for word in [word for word in words if word not in _SCORES_WHEN_ALONE] or words}
    return None if None in roles else next((name for name in _ROLE_WORDS if name in roles), None)


def _word_role(word: str) -> str | None:
    return next((name for name, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(word)), None)


def mentions_role(heading: str, name: str) -> bool:
    """Tell whether any word of a heading has a role, as "German (target)" has."""
    return name in map(role, heading_words(heading))


def heading_language(heading: str) -> str | None:
    """Return the language tag of a heading such as en, EN-us, "English (US)", text_en or translation.en."""
    return language_named(_language_part(heading))


def surely_names_language(heading: str) -> bool:
    """Tell whether a heading names a language without also being an everyday word, as `to`, `my` and `cat` are."""
    return is_unmistakable(_language_part(heading))


def _language_part(heading: str) -> str:
    """Return the part of a heading that names a language, or an empty string."""
    if not could_be_heading(heading) or role(heading):
        return ""
    words = [word for word in heading_words(heading) if role(word) not in _TEXT_ROLES]
    if len(words) > 1 and re.fullmatch(r"\w+ [a-z]{2}", heading):  # "it is" is not the Italian of Iceland.
        return ""
    # A remark in brackets is shortened until it can be read, as in "Chinese (Hong Kong SAR)" or "German (reviewed)".
    without_remark = re.sub(r"\s*[(\[].*[)\]]$", "", heading)
    shortened = ["-".join(words[:count]) for count in range(len(words) - 1, len(heading_words(without_remark)), -1)]
    return next(filter(language_named, ["-".join(words), heading, *shortened, without_remark]), "")


def has_known_headings(cells: list[str]) -> bool:
    """Tell whether a row has two known headings that mean different things, and no number.

    A heading's meaning is its language or role, together with its digits. So word1 and word2 differ, but "word" and
    "Wort", which may be a dictionary's entry, do not. Language codes that are also everyday words, such as `to` and
    `my`, are not enough on their own.
    """
    compared = cells[:MAX_COMPARED_CELLS]
    meanings = {
        (meaning, re.sub(r"\D", "", cell)) for cell in compared if (meaning := heading_language(cell) or role(cell))
    }
    has_sure_heading = any(role(cell) or surely_names_language(cell) for cell in compared if cell != "#")
    return len(meanings) >= 2 and has_sure_heading and not any(map(NUMBER.fullmatch, cells))


def is_list_heading(cell: str) -> bool:
    """Tell whether a cell is a usual heading of a single column, such as `term`, `comment` or `English`."""
    if role(cell) in (*_TEXT_ROLES, "label") or _LIST_HEADING.fullmatch(" ".join(heading_words(cell))):
        return True
    return len(cell) > 3 and surely_names_language(cell)  # Most language codes are words somewhere.
