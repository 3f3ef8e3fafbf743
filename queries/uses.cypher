// What a thing is used for, strongest first.
// --param word=knife
MATCH (:Concept {id: '/c/en/' + $word})-[r:UsedFor]->(use)
RETURN use.label AS use, r.weight AS weight, r.sources AS sources
ORDER BY weight DESC, use
