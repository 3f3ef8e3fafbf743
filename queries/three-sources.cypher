// One word across sources: its uses (ConceptNet, ATOMIC), the kind of thing that each of its senses
// is (WordNet), and what that sense is seen with in photographs (Visual Genome).
// --param id=/c/en/car
MATCH (word:Concept {id: $id})-[:HasSense]->(sense)-[isa:IsA]->(kind),
      (sense)-[seen:LocatedNear]->(),
      (word)-[used:UsedFor]->(use)
RETURN use.label AS use, used.sources AS use_from, kind.label AS kind, isa.sources AS kind_from,
       seen.sentence AS scene, seen.sources AS scene_from
ORDER BY used.weight * seen.weight DESC, used.id, seen.id, isa.id
LIMIT 5
