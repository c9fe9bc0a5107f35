"""Choose a network's method from its structure, and prepare what all its searchers share."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mrem.checks import Codes
from mrem.cpu import vector
from mrem.errors import Infeasible
from mrem.network.dynamics import descend
from mrem.network.form import Form
from mrem.network.pairs import Pairs, Pool
from mrem.search.permutations import SwapPlan, assign
from mrem.search.solved import Solved
from mrem.search.spins import Reduction, reduce, spin_form
from mrem_ext import exact
from mrem_ext.layout import Layout

SPARSE_SHARE = 1 / 8  # A dense matrix that is emptier than this is searched as a sparse one.
FEW_STATES = 2**15  # Trying them all takes well under a millisecond.


@dataclass(frozen=True, eq=False)
class Plan:
    """How to anneal a form."""

    form: Form
    reduction: Reduction  # Its core is what a chain runs on.
    method: str
    source: Any  # What a chain is made from.
    sweep_seconds: float  # A rough figure that is the same on every machine.

    def chain(self, seed: int) -> Any:
        if isinstance(self.source, Layout):
            return vector.FieldChain(self.source, seed)
        return (vector.SizedChain if self.form.sizes else vector.TableChain)(self.source, seed)


def prepare(form: Form, allowance: float) -> Plan | SwapPlan | Solved:
    """The form's plan, or its optimum. `allowance` is the seconds that optional work may take.

    The form keeps the outcome. One that was made in haste is made again when there is more time.
    """
    plan, made_with = form.prepared or (None, 0)
    if plan is None or made_with < allowance / 2:
        plan = _make_plan(form, allowance)
        form.prepared = (
            plan,
            allowance if isinstance(plan, Plan) and not plan.reduction.complete else math.inf,
        )
    return plan


def _make_plan(form: Form, allowance: float) -> Plan | SwapPlan | Solved:
    if form.sizes:
        _ = form.feasible  # Or the reason why no state is.
    if _has_few_states(form):
        return _solved(form, _enumerate(form), "enumeration")
    # The plan gets a form of its own: one that held its own plan would wait for the garbage collector.
    pairs = form.pairs
    if pairs.dense and np.count_nonzero(pairs.weights[::7]) * 7 < SPARSE_SHARE * len(pairs.weights):
        pairs = pairs.sparse()
    form = form.with_pairs(pairs)
    if form.sizes:
        return _sized_plan(form)
    kind = form.view.kind
    if kind == "general":
        return _table_plan(form)
    if kind == "potts":
        return _field_plan(form, Reduction(_potts_form(form)), "Potts")
    spins = spin_form(form)
    if (codes := exact.satisfy(spins.view)) is not None:
        return _solved(form, codes, "propagation")
    reduction = reduce(spins, allowance)
    if _has_few_states(reduction.core):
        return _solved(form, reduction.lift(_enumerate(reduction.core)), "elimination")
    return _field_plan(form, reduction, "two-state")


def _has_few_states(form: Form) -> bool:
    if form.sizes and form.sizes.bounds.max() == 1 and form.n <= 8:
        return math.perm(form.k, form.n) <= 2 * FEW_STATES
    return form.k == 1 or (form.n <= 32 and math.prod(form.counts.tolist()) <= FEW_STATES)


def _enumerate(form: Form) -> Codes:
    codes = exact.try_all(form.view)
    if codes is None:
        raise Infeasible("Every state of this network has a forbidden combination; permit more of them.")
    return codes


def _solved(form: Form, codes: Codes, method: str) -> Solved:
    descend(form, codes)  # For terms so small beside others that the sums above lost them.
    return Solved(codes, form.energy(codes), method)


def _sized_plan(form: Form) -> Plan | SwapPlan | Solved:
    if not form.pairs.weights.any() and (codes := assign(form)) is not None:
        return Solved(codes, form.energy(codes), "linear assignment")
    return SwapPlan.of(form) or _table_plan(form)


def _field_plan(form: Form, reduction: Reduction, name: str) -> Plan:
    core = reduction.core
    layout = Layout(core.view)
    pushes = core.n**2 * layout.bits / 300 if layout.dense else len(core.pairs.weights)
    seconds = (4e-10 * core.n + 5e-11 * pushes) * (1 if core.k == 2 else 1 + core.k / 3) + 5e-8
    return Plan(
        form, reduction, f"{name} annealing ({'dense' if layout.dense else 'sparse'})", layout, seconds
    )


def _potts_form(form: Form) -> Form:
    """The same energy up to a constant, with one table."""
    pool = form.pairs.pool
    if len(pool) == 1:
        return form
    matrix = form.pairs.matrix(pool.cell(0, 0) - pool.cell(0, 1))
    return form.with_pairs(Pairs.of(matrix, np.eye(form.k)))


def _table_plan(form: Form) -> Plan:
    pairs, (starts, heights, widths, _) = form.pairs, form.pairs.pool.layout.T
    values = pairs.pool.values
    finite = np.isfinite(values)
    high = np.maximum.reduceat(np.where(finite, values, -np.inf), starts)
    low = np.minimum.reduceat(values, starts)
    heat = pairs.row_sums(np.where(high > low, high - low, 0), absolute=True)
    if form.sizes or not finite.all():  # A constraint can drive a neuron to any of its states.
        heat += form.unary.max(axis=1, initial=-np.inf, where=form.unary < np.inf) - form.unary.min(axis=1)
        heat[heat == 0] = heat.max() or 1
    if not finite.all():
        # A forbidden entry costs more than all else together, so any feasible state beats any other.
        penalty = np.repeat(np.where(high > -np.inf, high, 0) + 2 * heat.sum(), heights * widths)
        pairs = replace(pairs, pool=Pool(np.where(finite, values, penalty), pairs.pool.layout))
    heat /= np.sqrt(np.maximum(np.diff(pairs.indptr), 1))  # Terms of mixed sign add like a random walk.
    core = form.with_pairs(pairs)
    seconds = (1e-9 * form.n + 1e-10 * len(pairs.weights)) * (4 + form.k) + 1e-7
    if form.sizes:
        seconds += 1e-8 * form.n * (1 + min(form.k // 3, 32))
        return Plan(form, Reduction(core), "annealing within sizes", (core.view, heat), seconds)
    return Plan(form, Reduction(core), "table annealing", (core.view, heat), seconds)
