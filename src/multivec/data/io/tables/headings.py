"""What a table's headings say."""

import re

from multivec.base.text.languages import is_unmistakable, language_named

_ROLES = {
    "source": "source|src|msgid|original|quelle|quelltext|ausgangstext|input",
    "target": "target|tgt|trg|msgstr|translation|translated|ziel|zieltext|übersetzung|traduction|output",
    "text": "texts?|texte|sentences?|sent|content|body|document|segment|review|tweet|words?|wort|term|[sw](?=[12])",
    "id": "id|uid|key|index|idx|nr|#",
    "label": "labels?|class|category|categories|topics?|sentiment|intent|tags?|klasse|kategorie",
    "score": "score|similarity|sim|simlex|relatedness|rating|gold|human|mean|average",
}
# Above a table's only column, these are headings too. Among several columns they would not tell which is the text.
_LONE = re.compile(
    "((search|key|product|item|user|customer|page|job) )?(quer(y|ies)|key ?words?|words?|terms?|titles?|headlines?"
    "|subjects?|names?|phrases?|expressions?|lemmas?|tokens?|entry|entries|items?|strings?|values?|lines?|questions?"
    "|answers?|responses?|prompts?|comments?|reviews|tweets|feedback|messages?|descriptions?|summary|abstract"
    "|captions?|utterances?|paragraphs?|passages?|documents|segments|vocab|vocabulary|terminology|word ?list"
    "|begriffe?|suchbegriffe?|benennung|bezeichnung|stichwort|wörter|satz|titel|fragen?|kommentare?|beschreibung"
    "|mots?|termes?|titres?|requêtes?|palabras?|términos?|textos?|títulos?|frases?|parol[ae]|testo"
    "|слово|термин|текст|запрос|词语|术语|文本|标题|単語|用語|テキスト)"
)
NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def heading_words(heading: str) -> list[str]:
    """source_text and sourceText have two words; SimLex has one."""
    return re.findall(r"[^\W_]+|^#$", re.sub(r"(?<=[a-z])(?<!Sim)(?=[A-Z])", " ", heading[:100]).lower())


def role(heading: str) -> str | None:
    """What a heading such as "Source text", doc_id or word1 says that its column holds."""
    words = [word for word in heading_words(heading) if not re.fullmatch(r"\d+|[ab]|doc|first|second", word)]
    found = [
        next((name for name, known in _ROLES.items() if re.fullmatch(rf"({known})\d*", word)), None) for word in words
    ]
    if None in found or heading.endswith((".", "!", "?")):
        return None
    return next((name for name in ("id", "score", "label", "source", "target", "text") if name in found), None)


def heading_language(heading: str) -> str | None:
    """From en, EN-us, English (US), text_en or translation.en."""
    return language_named(_language_label(heading))


def _language_label(heading: str) -> str:
    if len(heading) > 60 or role(heading) or heading.endswith((".", "!", "?")):
        return ""
    others = [word for word in heading_words(heading) if role(word) not in ("source", "target", "text")]
    if others[1:] and re.fullmatch(r"\w+ [a-z]{2}", heading):  # "it is" is not the Italian of Iceland
        return ""
    # Of a remark in brackets as much counts as can be read: Chinese (Hong Kong SAR), German (reviewed).
    name = re.sub(r"\s*[(\[].*[)\]]$", "", heading)
    shorter = ("-".join(others[:count]) for count in range(len(others) - 1, len(heading_words(name)), -1))
    labels = ("-".join(others), heading, *shorter, name)
    return next(filter(language_named, labels), "")


def surely_names_language(heading: str) -> bool:
    return is_unmistakable(_language_label(heading))


def has_known_headings(cells: list[str]) -> bool:
    """Two headings that differ, as word1 and word2 do, but not a dictionary's "word" and "Wort"."""
    kinds = [(heading_language(cell) or role(cell), re.sub(r"\D", "", cell)) for cell in cells[:100] if len(cell) <= 60]
    is_sure = any(role(cell) or surely_names_language(cell) for cell in cells[:100] if cell != "#")
    return is_sure and len({kind for kind in kinds if kind[0]}) >= 2 and not any(map(NUMBER.fullmatch, cells))


def heads_list(cell: str, column: list[str]) -> bool:
    """Whether a cell is a usual heading of a table's only column. English heads a list of words, not of languages."""
    return _is_lone_heading(cell) and 2 * sum(map(_is_lone_heading, column[1:11])) < len(column[1:11])


def _is_lone_heading(cell: str) -> bool:
    """Of a language only the name counts, since most codes are words somewhere."""
    is_usual = role(cell) in ("text", "source", "target", "label") or _LONE.fullmatch(" ".join(heading_words(cell)))
    return bool(is_usual) or (len(cell) > 3 and surely_names_language(cell))


def mostly(pattern: re.Pattern[str], cells: list[str], share: float = 0.8) -> bool:
    matches = sum(len(cell) < 500 and bool(pattern.fullmatch(cell)) for cell in cells)
    return bool(cells) and matches >= share * len(cells)
