"""From an AdmissionReview to its answer. Nothing here does I/O or keeps state."""
