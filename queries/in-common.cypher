// What two things have in common.
// --param first=/c/en/dog --param second=/c/en/cat
MATCH (:Concept {id: $first})-[one]->(shared)
MATCH (:Concept {id: $second})-[other]->(shared)
WHERE type(one) = type(other)
RETURN type(one) AS relation, shared.label AS shared
ORDER BY relation, shared
