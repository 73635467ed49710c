"""Rules about GKE's versions, features and ways of creating nodes."""
