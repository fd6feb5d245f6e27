"""k-medoids, k-means and p-median, built from vnsframe components."""
