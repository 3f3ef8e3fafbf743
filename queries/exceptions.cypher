// Things that lack an ability which their kind has.
// --param weight=0.5
MATCH (thing:Concept)-[no:NotCapableOf]->(ability)<-[:CapableOf]-(kind)<-[:IsA]-(thing)
WHERE no.weight >= $weight
RETURN thing.label AS thing, kind.label AS kind, ability.label AS cannot
ORDER BY thing, kind, cannot
