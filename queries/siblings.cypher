// Other things of the same kind. Without the WHERE, the embedded store would list the thing itself.
// --param id=wn:owl.n.01
MATCH (thing:Concept {id: $id})-[:IsA]->(kind)<-[:IsA]-(other)
WHERE other.id <> thing.id
RETURN kind.label AS kind, other.label AS sibling
ORDER BY kind, sibling
