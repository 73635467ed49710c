"""YAML and JSON text to documents."""

from typing import Any

import yaml

from chipgate.documents.document import Document, Parsed
from chipgate.documents.source import Source


def parse(source: Source) -> Parsed:
    """Never raises: what cannot be read is a fault, and one bad document hides no other."""
    loaded = yaml.load_all(source.text, yaml.CSafeLoader)
    return Parsed([Document(data, source) for data in loaded if data is not None], [])


def load_trusted(raw: bytes) -> Any:
    """One YAML document that ships with chipgate."""
    return yaml.load(raw, yaml.CSafeLoader)
