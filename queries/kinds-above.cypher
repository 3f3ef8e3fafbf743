// What kinds of thing a word's nodes are, up to three steps.
// --param label=penguin
MATCH p = (:Concept {label: $label})-[:IsA*1..3]->(kind)
RETURN kind.label AS kind, min(length(p)) AS steps
ORDER BY steps, kind
