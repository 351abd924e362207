"""Jobs on translations: align, lexicon, score, mine and map."""
