// What the other sources call the same thing, and how each link was found.
// --param id=/c/en/bake_bread
MATCH (:Concept {id: $id})-[r:SameAs]-(other)
RETURN other.id AS other, other.source AS source, r.method AS method, r.score AS score
ORDER BY score DESC, r.id
