// For synth: what things are used for.
MATCH (thing)-[r:UsedFor]->(use)
RETURN thing.id AS head, type(r) AS relation, use.id AS tail
