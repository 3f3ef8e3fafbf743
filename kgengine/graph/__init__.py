"""The graph folder: building its tables, and reading them. Nothing here imports torch."""
