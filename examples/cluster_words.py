"""K-medoids on strings, with any Python function as the distance."""

import keyword
from difflib import SequenceMatcher

from vnsframe_cluster import VNSKMedoids


def unlikeness(a, b):
    return 1 - SequenceMatcher(None, a, b).ratio()


words = keyword.kwlist
model = VNSKMedoids(5, metric=unlikeness, random_state=0).fit(words)
for cluster, medoid in enumerate(model.cluster_centers_):
    print(f"{medoid}:", *(word for word, label in zip(words, model.labels_, strict=True) if label == cluster))
