"""Labelled questions, from benchmarks as published and from users' own files."""
