// What has to come before an action, by ConceptNet and by ATOMIC's events for it.
// --param id=/c/en/bake_bread
MATCH (:Concept {id: $id})-[r:HasPrerequisite]->(need)
RETURN need.label AS need, r.sources AS sources
UNION
MATCH (:Concept {id: $id})<-[:SameAs]-()-[r:xNeed]->(need)
RETURN need.label AS need, r.sources AS sources
