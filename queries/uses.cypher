// What a thing is used for, strongest first.
// --param id=/c/en/knife
MATCH (:Concept {id: $id})-[r:UsedFor]->(use)
RETURN use.label AS use, r.weight AS weight, r.sources AS sources
ORDER BY weight DESC, r.id
