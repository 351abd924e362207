"""`multivec pair` and `multivec mine`: make a parallel corpus from texts that are not aligned yet."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from cyclopts import Parameter

from multivec import api
from multivec.base.system import progress
from multivec.cli.failures import UsageError
from multivec.cli.options import (
    OUTPUT_FILE,
    Column,
    File,
    FirstLang,
    Force,
    Header,
    Json,
    Langs,
    ModelFile,
    OptionalModel,
    PairEncoding,
    Quiet,
    SecondLang,
    Switch,
    Threshold,
    encoding_pair,
)
from multivec.data.io.parallel_output import FoundPairs, check_pair_outputs
from multivec.data.io.sources import Text
from multivec.engines.language_choice import open_unaligned
from multivec.model import Model


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class CorpusOutput:
    """The flags of a command that writes a parallel corpus, to one file or to a file for each side."""

    output: Annotated[
        list[File] | None,
        OUTPUT_FILE,
        Parameter(
            help="Write the pairs to this file instead of printing them. Its extension chooses the format: .tmx, "
            ".tsv, .csv, .xlsx or .json. Give the flag twice to write a text file for each side."
        ),
    ] = None
    json: Json = False
    force: Force = False
    quiet: Quiet = False

    @property
    def paths(self) -> list[str]:
        return self.output or ["-"]

    def check(self, langs: Sequence[str] | None, *inputs: str | None) -> None:
        """Check that the outputs can be written. `langs` is None while the languages are unknown."""
        if self.json and len(self.paths) > 1:
            raise UsageError("--json writes a single file, so give --output only once")
        check_pair_outputs(self.paths, langs, *inputs, json=self.json, force=self.force)

    def save(self, pairs: FoundPairs[Any]) -> None:
        pairs.save(*self.paths, json=self.json, force=self.force)


_TO_THE_SCREEN = CorpusOutput()


def pair(
    first: Annotated[File, Parameter(help="A document or a folder of documents: text, Markdown, HTML or subtitles.")],
    second: Annotated[File, Parameter(help="Its translation, or a folder of translations with the same file names.")],
    /,
    *,
    lines: Annotated[Switch, Parameter(help="Take each line as one sentence, instead of splitting the text.")] = False,
    threshold: Annotated[
        float, Parameter(metavar="SCORE", help="Leave out the pairs whose probability is below this, from 0 to 1.")
    ] = 0.0,
    langs: Langs = None,
    model: OptionalModel = None,
    encoding: PairEncoding = None,
    corpus: CorpusOutput = _TO_THE_SCREEN,
) -> None:
    """Align the sentences of a document and its translation.

    Each row has the two texts, the probability that they belong together, and an id. JSON output also lists the
    sentences that have no partner.

    Examples:
      multivec pair book.de book.fr -o book.tmx
      multivec pair manual/en manual/de -o pairs.en -o pairs.de
    """
    from multivec.data.io.parallel_documents import DocumentPairs

    with progress.shown(not corpus.quiet):
        documents = DocumentPairs(first, second, langs)
        known_langs = None if model else documents.langs  # a model may supply the languages later
        corpus.check(known_langs, *documents.paths[0], *documents.paths[1], model)
        paired = api.pair(documents, None, model, lines=lines, threshold=threshold, encoding=encoding_pair(encoding))
        corpus.save(paired)


def mine(
    model: ModelFile,
    first: Annotated[File, Parameter(help="Texts in one language, one on each line or in a table.")],
    second: Annotated[File, Parameter(help="Texts in another language, in any order.")],
    /,
    *,
    lang: FirstLang = None,
    to: SecondLang = None,
    threshold: Annotated[
        Threshold, Parameter(help="Leave out the pairs that score below this. By default it is chosen from the scores.")
    ] = None,
    column: Column = None,
    encoding: PairEncoding = None,
    header: Header = None,
    corpus: CorpusOutput = _TO_THE_SCREEN,
) -> None:
    """Find the lines of two unaligned files that translate each other.

    Each row has a score, the two line numbers (counted from 1) and the two texts. The best pairs come first.

    Examples:
      multivec mine news.multivec a.en b.de -o found.tmx
      multivec mine news.multivec a.en b.de -o pairs.en -o pairs.de
    """
    from multivec.jobs.mine import mine as mine_pairs

    corpus.check(None, model, first, second)
    with progress.shown(not corpus.quiet):
        space = Model.load(model).space
        first_encoding, second_encoding = encoding_pair(encoding)
        first_texts = Text(first, None, first_encoding, column, header=header)
        second_texts = Text(second, None, second_encoding, column, header=header)
        source, target = open_unaligned(space, first_texts, second_texts, lang, to)
        corpus.check(source.langs + target.langs)  # again with the languages, before the long search
        corpus.save(mine_pairs(space, source, target, threshold))
