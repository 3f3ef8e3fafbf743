"""What follows from the facts, by the rules of the relation table."""
