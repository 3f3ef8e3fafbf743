// Every shortest way from one concept to another, of up to four steps.
// --param first=/c/en/milk --param second=/c/en/oven
MATCH (a:Concept {id: $first}), (b:Concept {id: $second})
MATCH path = allShortestPaths((a)-[*1..4]-(b))
RETURN path
