"""Moves of many neurons at once, for sparse networks with thresholds, such as pictures."""
