"""Annealing: the dynamics with noise, which serves any network."""
