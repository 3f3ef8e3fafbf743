// What can be used for a purpose.
// --param id=/c/en/sweeping
MATCH (thing)-[r:UsedFor]->(:Concept {id: $id})
RETURN thing.label AS thing, r.weight AS weight
ORDER BY weight DESC, r.id
