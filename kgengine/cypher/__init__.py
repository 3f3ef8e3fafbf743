"""Read-only Cypher: the guard, the stores that run it, and its results."""
