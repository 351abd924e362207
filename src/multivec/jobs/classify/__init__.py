"""Trains and runs our own linear text classifier, and runs fastText's.

`classifier.py` has the `Classifier` that users hold, which is a `linear_classifier.py` or a `fasttext_classifier.py`.
`pipeline.py` trains ours in these steps:

1. `training_set.py` turns the labelled texts into features (`features.py`), and `weighting.py` weighs them.
2. `model_selection.py` chooses the features and the regularisation on held-out texts.
3. `one_vs_rest.py` fits a support vector machine (`svm.py`) for each label, which gives the `feature_weights.py`.
4. With a model, `text_embedder.py` gives the texts vectors, and `vector_classifier.py` learns from those too.
5. `calibration.py` learns to turn the scores into probabilities.
6. `metrics.py` measures the held-out predictions for the `report.py`, and `suspects.py` lists the doubtful labels.
7. `cross_lingual.py` carries the classifier to a model's other languages, and `self_training.py` adapts it there.

`top_labels.py` turns probabilities into answers, and `one_text.py` is the short path for a single text.
"""
