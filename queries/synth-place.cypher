// For synth or subset: facts about the things that are found in a place.
// --param id=/c/en/kitchen
MATCH (:Concept {id: $id})<-[:AtLocation]-(thing)
MATCH path = (thing)-[:UsedFor|CapableOf|HasProperty|MadeOf]->()
RETURN path
