"""The scikit-learn estimators."""

from vnsframe_cluster.estimators.k_means import VNSKMeans
from vnsframe_cluster.estimators.k_medoids import HCVNS, VNSKMedoids

__all__ = ["HCVNS", "VNSKMeans", "VNSKMedoids"]
