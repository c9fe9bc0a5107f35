"""The named models: special cases of `mrem.Network`, memories, and continuous networks."""

from mrem.models.continuous import ContinuousNetwork, ContinuousRun
from mrem.models.discrete import hopfield, maren, phasor, potts, q_ising
from mrem.models.memory import Memory
from mrem.models.tank import TankRun, hopfield_tank, hopfield_tank_network

__all__ = [
    "ContinuousNetwork",
    "ContinuousRun",
    "Memory",
    "TankRun",
    "hopfield",
    "hopfield_tank",
    "hopfield_tank_network",
    "maren",
    "phasor",
    "potts",
    "q_ising",
]
