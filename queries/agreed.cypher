// The strongest facts that several sources state.
// --param sources=2
MATCH (:Concept)-[r:IsA|PartOf|UsedFor|AtLocation|CapableOf|HasProperty|MadeOf]->(:Concept)
WHERE size(r.sources) >= $sources
RETURN r.id AS fact, r.sources AS sources, r.weight AS weight
ORDER BY weight DESC, fact
LIMIT 50
