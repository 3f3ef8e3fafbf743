// The parts and materials of a word's nodes, from every source.
// --param label=knife
MATCH (:Concept {label: $label})<-[r:PartOf]-(part)
RETURN part.label AS part, type(r) AS relation, r.sources AS sources
UNION
MATCH (:Concept {label: $label})-[r:HasA|MadeOf]->(part)
RETURN part.label AS part, type(r) AS relation, r.sources AS sources
