type: fleet
name: inference
nodes: 0..2
backends: [gcp]
# Half of a GPU, which dstack's driver does not recognise.
instance_types: [g4-standard-24]
