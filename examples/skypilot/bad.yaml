name: chat
resources:
  infra: gcp
  # Four GPUs cannot hold eight shards.
  accelerators: L4:4
setup: pip install vllm
run: vllm serve Qwen/Qwen2.5-32B-Instruct --tensor-parallel-size 8
