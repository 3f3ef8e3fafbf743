// What a sense is seen with in photographs, and in what way.
// --param id=wn:bread.n.01
MATCH (:Concept {id: $id})-[r:LocatedNear]-(other)
RETURN other.label AS other, head(r.predicates) AS how, r.weight AS weight
ORDER BY weight DESC, r.id
