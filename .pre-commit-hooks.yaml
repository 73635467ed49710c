- id: chipgate
  name: chipgate
  description: Refuses TPU and GPU jobs that cannot run.
  entry: chipgate check --changed
  language: python
  types_or: [yaml, json, shell]
  require_serial: true  # files link to one another, so one process reads them all
- id: chipgate-fix
  name: chipgate fix
  description: Writes the safe fixes, then refuses what still cannot run.
  entry: chipgate fix --changed
  language: python
  types_or: [yaml, json, shell]
  require_serial: true
