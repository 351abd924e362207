"""Small data sets for the demo, the tests and the manual.

`ENGLISH` and `GERMAN` are the two sides of a parallel corpus. `TICKETS` is a table of 200 support tickets of an
imaginary online shop, with the columns id, subject, body and label.

All of it is model-written: a language model composed the sentences, their translations, the tickets and their labels.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
ENGLISH, GERMAN = FOLDER / "sample.en", FOLDER / "sample.de"
TICKETS = FOLDER / "tickets.csv"
