format: 1
recipes: {default: ../recipes/written-kmedoids.yaml, paper: ../recipes/written-paper-hcvns.yaml}
instances: {iris: {data: iris, n_clusters: 3}}
seeds: 2
measure: sum of distances
