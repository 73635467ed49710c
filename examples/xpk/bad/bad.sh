#!/usr/bin/env bash
# There is no v6e-24, the capacity is given twice, the network has host bits, and the image is a local one.
set -euo pipefail

CLUSTER=research
TPU=v6e-24

xpk cluster create --cluster="$CLUSTER" \
  --tpu-type="$TPU" --num-slices=2 \
  --spot --reservation=trillium \
  --authorized-networks 192.0.2.9/24

xpk workload create --cluster="$CLUSTER" --workload=pretrain \
  --tpu-type="$TPU" --num-slices=2 \
  --docker-image=trainer \
  --command="python3 train.py"
