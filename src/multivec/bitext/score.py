"""The probability that a pair is a translation."""

from collections.abc import Iterator

from multivec.alignment.features import all_features
from multivec.alignment.hmm import LexicalModel
from multivec.alignment.scorer import KINDS
from multivec.alignment.table_lexicon import TableLexicon
from multivec.alignment.vector_lexicon import VectorLexicon
from multivec.bitext.pairing import Pairing
from multivec.errors import warn
from multivec.inputs.sources import Opened
from multivec.space import Space
from multivec.text.tokenizers import Block

# What is expected of a pair before it is read: one in four is noise.
NOISE = dict(zip(KINDS, (0.1, 0.03, 0.03, 0.03, 0.03, 0.03), strict=True))


def score(space: Space, pairs: Opened) -> Iterator[float]:
    """One number from 0 to 1 for each pair, whatever pairs come with it. A pair with an empty side gets 0."""
    lang, to = pairs.langs
    pairing = Pairing(space, lang, to)
    lexicon: LexicalModel
    if pairing.pair and pairing.pair.scorer:
        # A pair that was trained on must not vouch for itself.
        lexicon, scorer = TableLexicon(pairing.pair.table, discount=1), pairing.pair.scorer
    else:
        warn(
            f"the model has no word links learned between {lang} and {to}, so the scores come from its vectors and are "
            "only roughly calibrated; for better ones, train on these pairs with links='learned', the default"
        )
        lexicon = VectorLexicon(pairing.lookups)
        scorer = lexicon.scorer()

    def work(*blocks: Block) -> list[float]:
        (first, _), (second, _) = pairing.read(*blocks)
        good = scorer.chances(all_features(lexicon, scorer, first, second), NOISE)[0]
        return list(map(float, good * (first.lines.lengths * second.lines.lengths > 0)))

    return pairing.stream(pairs, work)
