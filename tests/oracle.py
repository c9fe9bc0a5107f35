"""The mathematics, written the slow and obvious way. It shares no code with mrem."""

from dataclasses import dataclass
from itertools import product

import numpy as np


@dataclass
class Model:
    W: np.ndarray
    G: np.ndarray
    T: np.ndarray

    def energy(self, s):
        s = np.asarray(s, int)
        return -0.5 * (self.W * self.G[np.ix_(s, s)]).sum() + self.T[np.arange(len(s)), s].sum()

    def score(self, s, i, m, rule):
        W, G = self.W, self.G
        others = [j for j in range(len(s)) if j != i]
        if rule == "simplified":
            pull = sum(W[i, j] * G[m, s[j]] for j in others)
        else:
            pull = sum(W[i, j] * G[m, s[j]] + W[j, i] * G[s[j], m] for j in others) / 2
        return pull + W[i, i] * G[m, m] / 2 - self.T[i, m]

    def update(self, s, i, rule):
        best = s[i]
        for m in range(len(self.G)):
            near = rule != "step" or abs(m - s[i]) == 1
            if near and self.score(s, i, m, rule) > self.score(s, i, best, rule):
                best = m
        return best

    def is_stable(self, s, rule="full"):
        return all(self.update(s, i, rule) == s[i] for i in range(len(s)))

    def walk(self, start, order, steps, rule):
        """The start and the state after each step. `order` is a list of neurons, or None for all at once."""
        states = [list(start)]
        for step in range(steps):
            s = states[-1]
            movers = range(len(s)) if order is None else [order[step % len(order)]]
            states.append([self.update(s, i, rule) if i in movers else s[i] for i in range(len(s))])
        return states

    def least(self):
        return all_energies(*self.tables()).min()

    def tables(self):
        n = len(self.W)
        unary = self.T - np.outer(self.W.diagonal(), self.G.diagonal()) / 2
        pairs = product(range(n), repeat=2)
        return unary, {(i, j): -self.W[i, j] * self.G / 2 for i, j in pairs if i != j and self.W[i, j]}


def table_energy(unary, tables, s):
    if any(m >= len(costs) for costs, m in zip(unary, s, strict=True)):
        return np.inf
    own = sum(costs[m] for costs, m in zip(unary, s, strict=True))
    return own + sum(table[s[i]][s[j]] for (i, j), table in tables.items())


def all_energies(unary, tables):
    """The energy of every state, with an axis per neuron."""
    s = np.ix_(*(range(len(costs)) for costs in unary))
    total = np.zeros([len(costs) for costs in unary])
    for costs, axis in zip(unary, s, strict=True):
        total += np.asarray(costs)[axis]
    for (i, j), table in tables.items():
        total += np.asarray(table)[s[i], s[j]]
    return total
