"""Answers grounded in the graph: mentions, paths, a pretrained reader, and their fusion."""
