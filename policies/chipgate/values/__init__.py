"""Small value types: parsed once, ordered correctly."""
