name: chat
resources:
  infra: gcp
  # One shard on each GPU.
  accelerators: L4:8
setup: pip install vllm
run: vllm serve Qwen/Qwen2.5-32B-Instruct --tensor-parallel-size 8
