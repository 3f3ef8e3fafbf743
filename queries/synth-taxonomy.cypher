// For synth or subset: the taxonomy below a kind.
// --param id=wn:animal.n.01
MATCH (:Concept {id: $id})<-[:IsA*1..3]-(thing)
MATCH (thing)-[r:IsA]->(kind)
RETURN DISTINCT thing.id AS head, type(r) AS relation, kind.id AS tail
