// For synth: what things are used for.
// --param weight=0.5
MATCH (thing:Concept)-[r:UsedFor]->(use)
WHERE r.weight >= $weight
RETURN thing.id AS head, type(r) AS relation, use.id AS tail
