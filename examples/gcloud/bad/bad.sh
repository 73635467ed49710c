#!/usr/bin/env bash
# The version is too old for both pools, the slice has four hosts, and g4-standard-12 is a quarter of a GPU.
set -euo pipefail

WHERE=(--cluster=research --location=us-central1)

gcloud container clusters create research --location=us-central1 \
  --cluster-version=1.33.5-gke.1080000

gcloud compute resource-policies create workload-policy four-hosts --region=us-central1 \
  --type=HIGH_THROUGHPUT --accelerator-topology=2x2x4

gcloud container node-pools create ironwood "${WHERE[@]}" --node-locations=us-central1-c \
  --machine-type=tpu7x-standard-4t --placement-policy=four-hosts --num-nodes=2

gcloud container node-pools create serving "${WHERE[@]}" --node-locations=us-central1-b \
  --machine-type=g4-standard-12 --accelerator=type=nvidia-rtx-pro-6000,count=1,gpu-driver-version=latest
