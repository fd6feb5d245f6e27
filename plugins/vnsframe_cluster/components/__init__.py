"""The plugin components for clustering."""
