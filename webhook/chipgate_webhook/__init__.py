"""The admission webhook, and everything else that talks to a live cluster."""
