"""Training sets from the rows of a query."""
