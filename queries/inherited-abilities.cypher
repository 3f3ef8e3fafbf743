// What a thing can do because of its kind, unless the graph says that it cannot.
// --param id=/c/en/penguin
MATCH (thing:Concept {id: $id})-[:IsA]->(kind)-[:CapableOf]->(ability)
WHERE NOT EXISTS { MATCH (thing)-[:NotCapableOf]->(ability) }
RETURN ability.label AS ability, kind.label AS because_it_is
ORDER BY ability, because_it_is
