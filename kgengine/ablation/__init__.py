"""Whether it is the graph that helps: the same questions with parts of it taken away."""
