"""The word analogy test (Mikolov et al., 2013): a is to b as c is to d.

An answer is right if, with all vectors of length 1,

    d = argmax over all words w other than a, b and c of cos(w, b - a + c)
"""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from multivec.base.checks import check_limit
from multivec.base.errors import InputError
from multivec.base.system.files import PathLike
from multivec.data.io.datasets import read_analogies
from multivec.data.vectors.language import Language
from multivec.data.vectors.storage import Rows, unit
from multivec.data.vectors.top_k import by_cosine
from multivec.engines.language_choice import choose_language
from multivec.evaluation.inputs import read_test_set
from multivec.evaluation.scores import Scores, percent
from multivec.model import Model

# How the name of a syntactic section starts, as in word2vec's gram3-comparative.
_SYNTACTIC_SECTION = re.compile("gram|syn|noun|verb|adjective", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class SectionScores(Scores):
    """The result on some of the questions.

    Attributes:
        accuracy: The percentage of the covered questions that were answered rightly, or None if none is covered.
        covered: The number of questions whose four words the model knows.
        total: The number of questions.
    """

    accuracy: float | None
    covered: int
    total: int


@dataclass(frozen=True, repr=False)
class AnalogyScores(Scores):
    """The result of `analogy`.

    Attributes:
        sections: The `accuracy`, `covered` and `total` of each section, by its name.
        semantic: The same for all semantic sections together.
        syntactic: The same for all sections whose names start with gram, syn, noun, verb or adjective.
        total: The same for all questions.
    """

    sections: dict[str, SectionScores]
    semantic: SectionScores
    syntactic: SectionScores
    total: SectionScores

    def rows(self) -> list[dict[str, str | float | None]]:
        """Lay the result out as a table, for `pandas.DataFrame`.

        Returns:
            A dict of `section`, `accuracy`, `covered` and `total` for each section, and then for the three sums.
        """
        sums = [("semantic", self.semantic), ("syntactic", self.syntactic), ("total", self.total)]
        return [{"section": name, **asdict(scores)} for name, scores in [*self.sections.items(), *sums]]


def analogy(
    model: Model,
    questions: PathLike | Iterable[tuple[str, str, str, str, str]],
    lang: str | None = None,
    *,
    limit: int | None = None,
    encoding: str | None = None,
) -> AnalogyScores:
    """Measure how often a model completes the analogy "a is to b as c is to d".

    A question with a word that the model lacks is left out.

    Args:
        model: The model to test.
        questions: A file with four words on each line, under headings such as `: family`. Or rows of
            (section, a, b, c, d).
        lang: The language of the questions. It may be left out if the model has only one.
        limit: Use only this many of the most frequent words, both in the questions and as answers.
        encoding: The encoding of the file. The default is UTF-8.

    Returns:
        The accuracy and the coverage of each section, and of all of them.
    """
    lang = choose_language(model.space, lang)
    check_limit(limit)
    name, items = read_test_set(questions, partial(read_analogies, encoding=encoding), "section", "a", "b", "c", "d")
    language = model.space.languages[lang]
    rows = model.space.lookup(lang).rows([word for item in items for word in item[1:]]).reshape(-1, 4)
    candidates = language.vocabulary.frequent(limit)
    is_covered = np.isin(rows, np.arange(len(language.vocabulary))[candidates]).all(axis=1)
    if not is_covered.any():
        raise InputError(f"the model knows all four words of no question in {name}; check the language")
    is_right = np.zeros(len(rows), bool)
    is_right[is_covered] = _are_answered_rightly(language, rows[is_covered], candidates)

    def scores_of(is_included: np.ndarray) -> SectionScores:
        answers = is_right[is_included & is_covered]
        return SectionScores(percent(answers) if len(answers) else None, len(answers), int(is_included.sum()))

    sections = np.array([item[0] for item in items])
    is_syntactic = np.array([bool(_SYNTACTIC_SECTION.match(item[0])) for item in items])
    return AnalogyScores(
        sections={section: scores_of(sections == section) for section in dict.fromkeys(sections.tolist())},
        semantic=scores_of(~is_syntactic),
        syntactic=scores_of(is_syntactic),
        total=scores_of(np.ones(len(rows), bool)),
    )


def _are_answered_rightly(language: Language, questions: np.ndarray, candidates: Rows) -> np.ndarray:
    """Tell which questions are answered rightly. A row of `questions` has the vocabulary rows of a, b, c and d."""
    a, b, c = (unit(language.vectors[column]) for column in questions.T[:3])
    # Up to three of the nearest words are the question's own, so four are enough.
    nearest = by_cosine(b - a + c, language.vectors, 4, candidates).rows
    is_allowed = (nearest[:, :, None] != questions[:, None, :3]).all(axis=2)  # It is none of a, b and c.
    answers = nearest[np.arange(len(nearest)), is_allowed.argmax(axis=1)]  # the nearest allowed word
    return is_allowed.any(axis=1) & (answers == questions[:, 3])
