# The HC_VNS paper's three figures. This is an experiment: vnsframe compare paper-comparison.yaml --out paper
# To add data, copy this file (vnsframe show paper-comparison.yaml) and list it under `instances`; it joins figure 4.
title: The HC_VNS paper's comparison
recipes:
  K-means: classic-kmeans.yaml
  NHCA: nhca.yaml
  CIGC: cigc.yaml
  ABRAC: abrac.yaml
  HC_VNS: paper-hcvns.yaml
  HC_VNS by distances: {recipe: paper-hcvns.yaml, objective: sum_of_distances}
  HC_VNS literal: paper-hcvns-literal.yaml
  literal with K-means: {recipe: paper-hcvns-literal.yaml, local_search: kmeans}
  vnsframe default: kmedoids.yaml
instances:
  blobs-1000: {data: blobs-1000, n_clusters: 15}
  blobs-2000: {data: blobs-2000, n_clusters: 15}
  blobs-4000: {data: blobs-4000, n_clusters: 15}
  blobs-8000: {data: blobs-8000, n_clusters: 15}
  blobs-16000: {data: blobs-16000, n_clusters: 15}
  iris: {data: iris, n_clusters: 3}
  wine: {data: wine, n_clusters: 3}
  breast_cancer: {data: breast_cancer, n_clusters: 2}
  digits: {data: digits, n_clusters: 10}
  # mine: {data: mine.csv, n_clusters: 5, label: class}
seeds: 20
measure: Q(C)
figures:
  figure-2:
    title: Q(C) on synthetic data
    instances: [blobs-1000, blobs-4000, blobs-16000]
  figure-3:
    title: Time against N
    measure: seconds
    axis: N
    sizes: {blobs-1000: 1000, blobs-2000: 2000, blobs-4000: 4000, blobs-8000: 8000, blobs-16000: 16000}
  figure-4:
    title: Q(C) on real data
