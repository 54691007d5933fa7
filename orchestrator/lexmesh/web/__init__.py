"""The web console, the HTTP API, and the pages that `--html` writes."""
