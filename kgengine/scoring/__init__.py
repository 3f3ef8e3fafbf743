"""Language models as scorers of options and writers of reasons. None of them sees the graph."""
