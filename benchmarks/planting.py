"""Errors to plant in translations, for `cleaning.py`. None of this uses the product's own patterns or word lists, so
that what the product does not recognise counts against it. The word lists are model-written.
"""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np


class Context(NamedTuple):
    source: str
    lang: str
    pairs: Sequence[tuple[str, str]]
    chance: random.Random


Error = Callable[[str, Context], str | None]  # gives the spoilt translation, or None if the error does not fit

PLACEHOLDER = re.compile(r"%\d*\$?[sdu]\b|%\d|%[A-Z]{3,}|\$\(\w+\)|\$\w+\$|\{\w+\}")
NUMBER = re.compile(r"(?<![%$\d])\d+")
WHOLE_NUMBER = re.compile(r"(?<![%$\dA-Za-z.,:-])[1-9]\d{0,2}(?![.,:]?\d|\s\d{3})")
NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b")
ENGLISH_NEGATION = re.compile(r"(?i)\b(not|cannot)\b|n't")

NEGATIONS = {  # what to replace, and with what
    "cs": (r"\bne(?=m[ůáu]|ní|js|bud|lz|pou|pod|fun)", ""),
    "de": (r" nicht\b", ""),
    "es": (r"(?i)\bno ", ""),
    "fr": (r"\b(?:ne |n['’])(\w+) pas\b", r"\1"),
    "hi": (r" नहीं", ""),
    "ja": (r"ません", "ます"),
    "ko": (r"없습니다", "있습니다"),
    "ru": (r"\bне ", ""),
    "tr": (r"(?<=\w\w)(?:m[ıi]yor|me(?=di)|ma(?=dı))| değil", ""),
    "zh": (r"无法|不(?=[能会是])|没有?", ""),
}
OPPOSITES = {
    "cs": "první/poslední více/méně před/po nový/starý malé/velké vždy/nikdy",
    "de": "mehr/weniger große/kleine neue/alte ersten/letzten vor/nach gewonnen/verloren immer/nie öffnen/schließen",
    "es": "abrir/cerrar mostrar/ocultar máximo/mínimo entrada/salida leer/escribir",
    "fr": "plus/moins avant/après grand/petit premier/dernier toujours/jamais nouveau/ancien hommes/femmes",
    "hi": "अधिकतम/न्यूनतम पहले/बाद ऊपर/नीचे दिखाएँ/छिपाएँ नया/पुराना",
    "ja": "最大/最小 入力/出力 開く/閉じる 追加/削除 有効/無効",
    "ko": "처음/마지막 전에/후에 최대/최소 추가/제거 입력/출력",
    "ru": "больше/меньше до/после более/менее первый/последний всегда/никогда рост/снижение высокий/низкий",
    "tr": "önce/sonra büyük/küçük göster/gizle girdi/çıktı yeni/eski",
    "zh": "增加/减少 之前/之后 最大/最小 输入/输出 打开/关闭 上涨/下跌 开始/结束",
}
PLACES = {  # The same exchange is planted many times, so the aligner learns it, as it does a translator's habit.
    "de": "Deutschland/Spanien Europa/Afrika",
    "fr": "Europe/Afrique Russie/Espagne",
    "hi": "चीन/जापान",
    "ru": "Китае/Японии России/Франции",
    "zh": "美国/法国 北京/上海",
}
UNITS = {
    "cs": "MB/GB minut/hodin sekund/minut",
    "de": "Tage/Monate Tagen/Wochen Jahre/Tage Jahren/Monaten Minuten/Stunden "
    "Kilometer/Meter Millionen/Milliarden Euro/Dollar",
    "fr": "jours/semaines ans/mois minutes/heures km/m millions/milliards euros/dollars",
    "ko": "MB/GB 초/분",
    "ru": "дней/месяцев лет/дней минут/часов км/м миллионов/миллиардов млн/млрд долларов/евро",
    "zh": "天/个月 分钟/小时 公里/米 万/亿 美元/欧元",
}
MONTHS = {
    "de": "Januar/Juni März/Mai Juli/April Oktober/August Dezember/November September/Februar",
    "fr": "janvier/juin mars/mai juillet/avril octobre/août décembre/novembre septembre/février",
    "ru": "января/июня марта/мая июля/апреля октября/августа декабря/ноября сентября/февраля",
    "zh": "3月/5月 7月/4月 10月/8月 9月/6月",
}


def replace_one(pattern: re.Pattern | str, text: str, new: Callable[[re.Match], str], chance: random.Random):
    if not (matches := list(re.finditer(pattern, text))):
        return None
    match = chance.choice(matches)
    return text[: match.start()] + new(match) + text[match.end() :]


def swap_from(table: dict[str, str], before: str = "") -> Error:
    """Make an error that replaces a word with its partner in the table."""

    def error(text: str, context: Context) -> str | None:
        pairs = [pair.split("/") for pair in table.get(context.lang[:2], "").split()]
        partners = dict(pairs) | {second: first for first, second in pairs}
        edge = "" if context.lang[:2] in ("zh", "ja", "ko", "hi") else r"\b"
        pattern = rf"({before or '(?<![0-9])'}{edge})({'|'.join(partners)}){edge}"
        return replace_one(pattern, text, lambda m: m[1] + partners[m[2]], context.chance) if partners else None

    return error


def other_number(text: str, context: Context) -> str | None:
    def changed(match: re.Match) -> str:
        digits, at = match[0], context.chance.randrange(len(match[0]))
        other = digits[:at] + context.chance.choice("123456789".replace(digits[at], "")) + digits[at + 1 :]
        return context.chance.choice([other, other, digits + "0" if int(digits) else other])

    return replace_one(NUMBER, text, changed, context.chance) if NUMBER.search(context.source) else None


def thousandfold(text: str, context: Context) -> str | None:
    has_number = NUMBER.search(context.source)
    return replace_one(WHOLE_NUMBER, text, lambda match: f"{match[0]}000", context.chance) if has_number else None


def other_placeholder(text: str, context: Context) -> str | None:
    def changed(match: re.Match) -> str:
        return context.chance.choice(["", "%d" if match[0].endswith("s") else "%s"])

    return replace_one(PLACEHOLDER, text, changed, context.chance) if PLACEHOLDER.search(context.source) else None


def cut_off(text: str, context: Context) -> str | None:
    words = text.split()
    return " ".join(words[: round(len(words) * context.chance.uniform(0.3, 0.6))]) if len(words) >= 6 else None


def other_name(text: str, context: Context) -> str | None:
    names = [name for name in NAME.findall(context.source) if name in text]
    if not names:
        return None
    for source, target in context.chance.choices(context.pairs, k=1000):
        if others := [name for name in NAME.findall(source) if name in target and name not in context.source]:
            return text.replace(context.chance.choice(names), others[0], 1)
    return None


def lost_negation(text: str, context: Context) -> str | None:
    if context.lang[:2] not in NEGATIONS or not ENGLISH_NEGATION.search(context.source):
        return None
    pattern, replacement = NEGATIONS[context.lang[:2]]
    return replace_one(pattern, text, lambda match: match.expand(replacement), context.chance)


def lost_clause(text: str, _context: Context) -> str | None:
    """Drop what follows the last comma, if that is a sixth to a half of the sentence."""
    match = re.fullmatch(r"(.*)(?:, |，|、)(.+)([.。।])", text)
    return match[1] + match[3] if match and len(text) / 6 <= len(match[2]) <= len(text) / 2 else None


GROSS_ERRORS: dict[str, Error] = {
    "changed number": other_number,
    "changed placeholder": other_placeholder,
    "wrong sentence": lambda _text, context: context.chance.choice(context.pairs)[1],
    "cut off": cut_off,
    "garbled": lambda text, _context: text.encode().decode("cp1252", "replace"),
}
QUANTITY_ERRORS: dict[str, Error] = {
    "other number": other_number,
    "thousandfold": thousandfold,
    "unit": swap_from(UNITS, before=r"\d ?"),
    "month": swap_from(MONTHS),
}
MEANING_ERRORS: dict[str, Error] = {
    "name": other_name,
    "place": swap_from(PLACES),
    "negation": lost_negation,
    "opposite": swap_from(OPPOSITES),
    "omission": lost_clause,
}


def plant(pairs: Sequence[tuple[str, str]], lang: str, errors: dict[str, Error], share: float, seed: int):
    """Spoil about that share of the pairs. Returns the new pairs, and for each the error's name or "good"."""
    chance, planted, kinds = random.Random(seed), list(pairs), ["good"] * len(pairs)
    for kind, error in errors.items():
        fitting = {}
        for number, (source, target) in enumerate(pairs):
            if kinds[number] == "good" and (text := error(target, Context(source, lang, pairs, chance))) not in (
                None,
                target,
            ):
                fitting[number] = (source, text)
        for number in chance.sample(list(fitting), min(round(share * len(pairs) / len(errors)), len(fitting) // 2)):
            planted[number], kinds[number] = fitting[number], kind
    return planted, np.array(kinds)
