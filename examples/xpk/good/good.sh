#!/usr/bin/env bash
# Two Trillium slices of 32 chips each, and a training job that spans both.
set -euo pipefail

CLUSTER=research
TPU=v6e-32

xpk cluster create --cluster="$CLUSTER" \
  --tpu-type="$TPU" --num-slices=2 \
  --reservation=trillium \
  --authorized-networks 192.0.2.0/24

xpk workload create --cluster="$CLUSTER" --workload=pretrain \
  --tpu-type="$TPU" --num-slices=2 \
  --base-docker-image=trainer \
  --command="python3 train.py"
