"""What the question folders share: names, their definitions, the order of files, and pages."""
