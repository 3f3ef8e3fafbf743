// Things that are said both to have and to lack an ability, a property or a wish.
// --param weight=0.5
MATCH (thing:Concept)-[no:NotCapableOf|NotHasProperty|NotDesires]->(what),
      (thing)-[yes:CapableOf|HasProperty|Desires]->(what)
WHERE type(no) = 'Not' + type(yes) AND yes.weight >= $weight AND no.weight >= $weight
RETURN yes.id AS claim, yes.sources AS said_by, no.sources AS denied_by
ORDER BY claim
