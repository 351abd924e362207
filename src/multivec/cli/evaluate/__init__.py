"""`multivec evaluate`: one subcommand for each kind of test set."""

from cyclopts import App

from multivec.cli.evaluate.links import alignment, pairing
from multivec.cli.evaluate.texts import classification, retrieval
from multivec.cli.evaluate.words import analogy, lexicon, similarity

app = App(
    name="evaluate",
    help_epilogue="""Every score comes with its coverage, which is the share of the test set that
the model knows.

Example:
  multivec evaluate lexicon news.multivec en-de.tsv
""",
    help_format="plaintext",
)
for _command in (analogy, similarity, classification, lexicon, retrieval, alignment, pairing):
    app.command(_command)
