"""The public functions. Each checks its arguments, opens its inputs and delegates to an engine or a job.

A function imports its job only when it is called, so that loading a model does not import Numba.
"""

from multivec.api.classifying import classifier
from multivec.api.cleaning import clean
from multivec.api.deduplicating import duplicates
from multivec.api.glossaries import terms
from multivec.api.loading import load
from multivec.api.mapping import map
from multivec.api.pairing import pair
from multivec.api.reporting import quiet
from multivec.api.training import train

__all__ = ["classifier", "clean", "duplicates", "load", "map", "pair", "quiet", "terms", "train"]
