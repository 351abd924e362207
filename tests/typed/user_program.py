"""A user's program, which must pass `mypy --strict` and run."""

from pathlib import Path
from typing import assert_type

import numpy as np
from numpy.typing import NDArray

import multivec
from multivec import Classifier, Cleaned, Glossary, Hit, Index, Mined, Model, Neighbour, Paired, evaluation, sample

corpus = multivec.Parallel(sample.ENGLISH, sample.GERMAN)
multivec.train(corpus, dim=32, seed=1, threads=1, progress=False).save(Path("sample.multivec"))
model = assert_type(Model.load("sample.multivec"), Model)
assert_type(multivec.load("sample.multivec"), Model | Classifier | Index)

neighbours = assert_type(model.nearest("dog", lang="en", to="de", k=3), list[Neighbour])
print(", ".join(neighbour.word.upper() for neighbour in neighbours))
assert_type(model.nearest(["dog", "cat"], lang="en", limit=100), list[list[Neighbour]])
assert_type(model.similarity("dog", "cat", lang="en"), float)
assert_type(model.similarity("dog", ["cat", "horse"], lang="en"), NDArray[np.float32])
assert_type(model.odd_one_out(["dog", "cat", "bread"], lang="en"), str)
try:
    model.vector("dog cat", lang="en")
except multivec.UnknownWordError as error:
    print(error)

texts = ["The dog sleeps.", "The cat eats.", "I drink water.", "We eat bread."]
assert_type(model.embed(texts, lang="en", method="sif"), NDArray[np.float32])
model.embed([["the", "dog"], ["a", "cat"]], lang="en")
model.embed(sample.GERMAN)

model.index({"key": ["a", "b", "c", "d"], "text": texts}, "en", column="text", id_column="key").save("texts.index")
index = assert_type(Index.load("texts.index"), Index)
hits = assert_type(index.search("Hund", k=2), list[Hit])
print([(hit.id, round(hit.score, 2)) for hit in hits])
assert_type(index.search(["Hund", "water"]), list[list[Hit]])

labels = ["pets", "pets", "food", "food"]
multivec.classifier(texts, labels, progress=False).save("topics.multivec")
classifier = assert_type(Classifier.load("topics.multivec"), Classifier)
print(classifier.predict(["My dog"]), classifier.probabilities(texts).shape)

cleaned = assert_type(multivec.clean(corpus, model, progress=False), Cleaned)
for reject in cleaned.rejects():
    print(assert_type(reject, multivec.Reject).reason)
paired = assert_type(multivec.pair(sample.ENGLISH, sample.GERMAN, lines=True, progress=False), Paired)
print(assert_type(paired[0].score, float))
glossary = assert_type(multivec.terms(paired.pairs(), progress=False), Glossary)
print(assert_type(glossary[0], multivec.Term).translation)
mined = assert_type(model.mine(texts, ["Der Hund schläft.", "Ich trinke Wasser."], "en", "de"), Mined)
print([match.second_text for match in mined])
[links] = model.align([("The dog", "Der Hund")])
assert_type(links, list[tuple[int, int]])
[spans] = model.align([("The dog", "Der Hund")], spans=True)
assert_type(spans[0].confidence, float)

examples = list(zip(labels, texts, strict=True))
assert_type(evaluation.lexicon(model, [("dog", "Hund")]).precision_at_1, float)
assert_type(evaluation.retrieval(model, corpus).mean, float)
assert_type(evaluation.classification(model, examples, examples, "en"), evaluation.ClassificationScores)
assert_type(evaluation.classification(classifier, examples).calibration_error, float)
assert_type(evaluation.pairing(paired, {"sample.en": [([1], [1])]}).f1, float)


def mistakes() -> None:
    """This is never called. `--strict` reports an `ignore` that is not needed, so each mistake must be caught."""
    multivec.train(texts, dimensions=8)  # type: ignore[call-arg]
    multivec.Word2Vec(texts)  # type: ignore[attr-defined]
    model.most_similar("dog")  # type: ignore[attr-defined]
    model.embed(texts, method="average")  # type: ignore[arg-type]
    model.embed(5)  # type: ignore[arg-type]
