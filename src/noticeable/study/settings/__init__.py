"""`study.toml`: what the researcher edits."""
