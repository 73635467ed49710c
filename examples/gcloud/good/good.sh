#!/usr/bin/env bash
# A cluster with one tpu7x slice of four hosts, and a pool of whole RTX PRO 6000 GPUs.
set -euo pipefail

WHERE=(--cluster=research --location=us-central1)

gcloud container clusters create research --location=us-central1 \
  --cluster-version=1.35.3-gke.1389000

gcloud compute resource-policies create workload-policy four-hosts --region=us-central1 \
  --type=HIGH_THROUGHPUT --accelerator-topology=2x2x4

gcloud container node-pools create ironwood "${WHERE[@]}" --node-locations=us-central1-c \
  --machine-type=tpu7x-standard-4t --placement-policy=four-hosts --num-nodes=4

gcloud container node-pools create serving "${WHERE[@]}" --node-locations=us-central1-b \
  --machine-type=g4-standard-48 --accelerator=type=nvidia-rtx-pro-6000,count=1,gpu-driver-version=latest
