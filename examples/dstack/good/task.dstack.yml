type: task
name: evaluate
fleets: [inference]
python: "3.12"
commands:
  - python evaluate.py
resources:
  gpu: RTXPRO6000:1
