import pickle
import random
import subprocess
import sys

import numpy as np
import pytest

import multivec
from multivec import InputError

fasttext = pytest.importorskip("fasttext")

TEXTS = ["", "w1 w2 w3", "W1 never-seen  wörter\tя\u00a0w4 猫", "__label__3 w5 </s> w6", "w7 " * 40]
# In a process of its own: fastText counts on fresh memory being zero.
TRAIN = """import fasttext
model = fasttext.train_supervised("corpus", dim=7, bucket=2000, epoch=8, lr=0.5, thread=1, verbose=0, **{settings})
model.save_model("a.bin")
model.quantize(**{quantising})
model.save_model("a.ftz")"""


@pytest.mark.parametrize(
    ("settings", "quantising"),
    [
        ({"loss": "softmax"}, {}),
        ({"loss": "hs", "minn": 2, "maxn": 4}, {"cutoff": 600, "qnorm": True}),
        ({"loss": "ova", "wordNgrams": 3, "minn": 1, "maxn": 3}, {"cutoff": 900, "qout": True, "dsub": 3}),
        ({"loss": "ns", "wordNgrams": 2}, {"qnorm": True, "qout": True}),
    ],
)
def test_the_probabilities_are_fasttexts(write, tmp_path, settings, quantising):
    chance = random.Random(0)
    labels = [n for n in range(300) for _ in range(1 + n % 4)]  # equal counts decide the shape of the tree
    write("corpus", "".join(f"__label__{n} w{n} w{chance.randrange(400)} wört{n % 7}\n" for n in labels))
    subprocess.run(
        [sys.executable, "-c", TRAIN.format(settings=settings, quantising=quantising)], cwd=tmp_path, check=True
    )
    for name in ("a.bin", "a.ftz"):
        peer, ours = fasttext.load_model(str(tmp_path / name)), multivec.load(tmp_path / name)
        for text, found in zip(TEXTS, ours.probabilities(TEXTS), strict=True):
            expected = {label[9:]: value for value, label in peer.f.predict(f"{text}\n", -1, 0.0, "strict")}
            assert found == pytest.approx(np.array([expected.get(label, 0) for label in ours.labels]), abs=1e-4)
        assert (pickle.loads(pickle.dumps(ours)).probabilities(TEXTS) == ours.probabilities(TEXTS)).all()
        ours.compacted().save(tmp_path / "small")
        assert multivec.load(tmp_path / "small").probabilities(TEXTS) == pytest.approx(
            ours.probabilities(TEXTS), abs=0.03
        )
    for size in range(100, (tmp_path / "a.ftz").stat().st_size, 1500):
        with pytest.raises(InputError, match="truncated"):
            multivec.load(write("cut.ftz", (tmp_path / "a.ftz").read_bytes()[:size]))


def train_small(folder, settings):
    (folder / "corpus").write_text("__label__a zyxw qrvk red car\n__label__b blue sky\n" * 5)
    code = f"import fasttext; fasttext.train_supervised('corpus', dim=4, thread=1, verbose=0, **{settings})"
    subprocess.run([sys.executable, "-c", f"{code}.save_model('a.bin')"], cwd=folder, check=True)
    return multivec.Classifier.load(folder / "a.bin")


def test_our_copy_does_not_keep_the_order_of_words(tmp_path):
    classifier = train_small(tmp_path, {})
    for copy in (classifier, classifier.compacted()):
        copy.save(tmp_path / "copy")
        assert b'["</s>","blue","car","qrvk","red","sky","zyxw"]' in (tmp_path / "copy").read_bytes()
    with pytest.raises(InputError, match="stores no report"):
        print(classifier.report)


def test_a_classifier_of_only_ngrams(tmp_path):
    classifier = train_small(tmp_path, {"minCount": 100, "minn": 2, "maxn": 3, "bucket": 100, "epoch": 50, "lr": 1})
    peer = fasttext.load_model(str(tmp_path / "a.bin"))
    expected = {label[9:]: value for value, label in peer.f.predict("red car\n", -1, 0.0, "strict")}
    assert dict(next(classifier.top(["red car"], 2))) == pytest.approx(expected, abs=1e-4)
    with pytest.warns(UserWarning, match="1 of 1 texts"):
        assert classifier.probabilities([""]).tolist() == [[0.5, 0.5]]
    classifier.compacted().save(tmp_path / "small")
    assert multivec.Classifier.load(tmp_path / "small").predict(["red car", "blue sky"]) == ["a", "b"]
