// What is found in a place.
// --param id=/c/en/kitchen
MATCH (thing)-[r:AtLocation]->(:Concept {id: $id})
RETURN thing.label AS thing, r.weight AS weight
ORDER BY weight DESC, r.id
