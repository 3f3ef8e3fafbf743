"""Paths and subgraphs."""
