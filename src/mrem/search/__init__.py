"""The driver behind `solve`, and the searchers of networks."""
