// The meanings of a word, most used first.
// --param id=/c/en/bank
MATCH (:Concept {id: $id})-[r:HasSense]->(sense)
RETURN sense.id AS sense, sense.pos AS pos, sense.gloss AS gloss
ORDER BY r.weight DESC, r.id
