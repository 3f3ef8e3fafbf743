// For synth: why people do things, and what follows, for events with a given word.
// --param word=dog
MATCH (event:Concept)-[r:xIntent|xNeed|xWant|xReact|xAttr]->(inference)
WHERE event.label CONTAINS $word
RETURN event.id AS head, type(r) AS relation, inference.id AS tail
