"""From text to a model. `pipeline.py` is the whole run."""
