// The nearest kinds that two things both belong to.
// --param first=wn:owl.n.01 --param second=wn:dog.n.01
MATCH up = (:Concept {id: $first})-[:IsA*1..6]->(kind)
MATCH down = (:Concept {id: $second})-[:IsA*1..6]->(kind)
RETURN kind.label AS kind, min(length(up) + length(down)) AS distance
ORDER BY distance, kind
