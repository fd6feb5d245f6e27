"""The `cluster` and `assign` commands. These modules import their heavy parts only when a command runs."""

from vnsframe_cluster.commands.assign import assign
from vnsframe_cluster.commands.cluster import cluster

__all__ = ["assign", "cluster"]
