// What causes something, directly or through one more step.
// --param id=/c/en/smoke
MATCH p = (:Concept {id: $id})<-[:Causes*1..2]-(cause)
RETURN cause.label AS cause, min(length(p)) AS steps
ORDER BY steps, cause
