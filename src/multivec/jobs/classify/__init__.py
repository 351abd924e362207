"""Trains and runs our own linear text classifier, and runs fastText's.

`classifier.py` has the `Classifier` that users hold, which is a `linear_classifier.py` or a `fasttext_classifier.py`.
`pipeline.py` trains ours in these steps:

1. `training_set.py` turns the labelled texts into features (`features.py`).
2. `model_selection.py` chooses the features and the regularisation on held-out texts.
3. `one_vs_rest.py` fits a support vector machine (`svm.py`) for each label, which gives the `feature_weights.py`.
4. `calibration.py` learns to turn the scores into probabilities.
5. With a model, `cross_lingual.py` carries the classifier to other languages, and `self_training.py` adapts it there.
"""
