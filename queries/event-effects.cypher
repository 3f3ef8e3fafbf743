// What an event causes, and how it leaves people feeling.
// --param id=at:personx_misses_the_bus
MATCH (:Concept {id: $id})-[r:xEffect|oEffect|xReact|oReact|Causes]->(effect)
RETURN type(r) AS relation, effect.label AS effect
ORDER BY relation, effect
