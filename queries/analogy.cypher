// A is to B as C is to what?
// --param a=/c/en/cow --param b=/c/en/farm --param c=/c/en/bee
MATCH (:Concept {id: $a})-[given]->(:Concept {id: $b})
MATCH (:Concept {id: $c})-[asked]->(answer)
WHERE type(asked) = type(given)
RETURN answer.label AS answer, type(asked) AS relation, asked.weight AS weight
ORDER BY weight DESC, asked.id
