"""Values written in the `--set` grammar."""
