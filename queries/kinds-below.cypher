// The kinds of a thing, and their kinds.
// --param id=wn:animal.n.01
MATCH p = (:Concept {id: $id})<-[:IsA*1..2]-(kind)
RETURN kind.label AS kind, min(length(p)) AS steps
ORDER BY steps, kind
