"""One population of tours, from its random starts until it has converged."""

from mrem.checks import Codes
from mrem.search.tours.plan import TourPlan
from mrem_ext.crossover import Population
from mrem_ext.route import Route

PATIENCE = 3  # Generations without a better child.


class Breeding:
    def __init__(self, plan: TourPlan, size: int, champion: Codes, seed: int) -> None:
        self.plan, self.size, self.seed = plan, size, seed
        self.population = Population(plan.roads, size, seed)
        self.population.put(0, champion)
        self.route: Route | None = None  # The tour that is being made, until the population is full.
        self.born = self.work = self.idle = 0
        self.start: tuple[int, int] | None = None  # The work and the differences after one generation.

    @property
    def converged(self) -> bool:
        return self.idle >= PATIENCE

    def advance(self, work: int, left: float) -> int:
        """Do about this much work, of the `left` that the whole search has. Return how much was done."""
        done = self._grow(work) if self.born < self.size else self._breed(work, left)
        self.work += done
        return done

    def _grow(self, work: int) -> int:
        route = self.route = self.route or Route(self.plan.roads, 0)
        before = route.work
        if not route.waiting:
            order = self.plan.roads.wander(self.plan.greedy, (self.seed + self.born) % 2**64)
            route.load(order, order)
        route.descend(work)
        if not route.waiting:
            self.born += 1
            self.population.put(self.born, route.tour())
        return route.work - before

    def _breed(self, work: int, left: float) -> int:
        population = self.population
        before = population.work
        if population.breed(work):
            self.idle = 0 if population.improvements else self.idle + 1
            self.start = self.start or (self.work, population.differences)
            self._keep_to(left, *self.start)
        return population.work - before

    def _keep_to(self, left: float, first_work: int, first_differences: int) -> None:
        """Most of the gain comes as the tours converge, so hurry if they would not do so in time."""
        population = self.population
        remaining = population.differences / population.size / max(first_differences / self.size, 1)
        if remaining < 0.9:
            needed = (self.work - first_work) * remaining / (1 - remaining) * population.size / self.size
            population.greedy = needed > left
            if needed > 2 * left and population.size > 4:
                population.size -= 1 + population.size // 16
