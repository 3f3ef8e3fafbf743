// Where a thing is found, and where that place is in turn.
// --param id=/c/en/milk
MATCH p = (:Concept {id: $id})-[:AtLocation*1..2]->(place)
RETURN place.label AS place, min(length(p)) AS steps
ORDER BY steps, place
