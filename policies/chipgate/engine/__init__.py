"""Runs rules over subjects and applies the policy."""
