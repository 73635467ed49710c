"""Refuses TPU and GPU jobs that cannot run, and says what to write instead."""

__version__ = "0.1.0"
