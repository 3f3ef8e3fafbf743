"""The graph on a Neo4j server: pushing it there, and querying it."""
