"""What xpk itself refuses, often only after it has created a cluster."""
