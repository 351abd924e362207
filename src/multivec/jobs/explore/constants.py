"""The tuned constants of the page's map. `benchmarks/explore.py` measures how near it puts a word's translations."""

# The neighbour graph

# Each word is joined to this many neighbours in each language.
NEIGHBOURS = 10
# The weight of an edge between two words that are each other's best translation. A word's nearest neighbour has 1.
TRANSLATION_WEIGHT = 16.0
# A language is centred only if its mean comes from at least this many words.
MIN_CENTRING_WORDS = 10

# The layout

# The number of epochs of gradient ascent.
EPOCHS = 100
# The number of edges that are sampled in an epoch, for each word.
EDGES_PER_WORD = 10
# The number of random words that push a word away, for each sampled edge.
NEGATIVE_SAMPLES = 5
# The weight of a negative sample. This value keeps more neighbours together than 1 does. From about 8 on, clusters
# dissolve.
REPULSION = 3.0
# The first epoch's learning rate. It falls linearly towards 0.
LEARNING_RATE = 0.5
# The points start within this distance of the centre along each axis.
START_RADIUS = 10
