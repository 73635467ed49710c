type: fleet
name: inference
nodes: 0..2
backends: [gcp]
# The smallest G4 machine with a whole GPU.
instance_types: [g4-standard-48]
