"""`kgengine serve`: the explorer page, the JSON API and the ConceptNet API."""
