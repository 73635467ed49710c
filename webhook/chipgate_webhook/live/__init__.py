"""Reading a live cluster: once for the linter, for ever for the webhook, and its workloads for an audit."""
