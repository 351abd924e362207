"""The parts of a model, such as its vocabularies and weights, and the vector arithmetic that the jobs share.

Each part can store itself: `arrays` names its arrays for the model file, and `restore` rebuilds it from them. Where a
part has them, `take` keeps only some words, and `continued` merges in the result of further training.
"""
