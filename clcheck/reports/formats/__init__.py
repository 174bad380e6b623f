"""One module for each `--format`, with `write(report, stream)`."""
