"""Choose a network's chain from its structure, and prepare what all its searchers share."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mrem.cpu import vector
from mrem.network.form import Form
from mrem.network.pairs import Pairs, Pool
from mrem.search.spins import Reduction, reduce, spin_form
from mrem_ext.layout import Layout

SPARSE_SHARE = 1 / 20  # A dense matrix that is emptier than this is searched as a sparse one.


@dataclass(frozen=True)
class Plan:
    form: Form
    reduction: Reduction  # Its core is what the chain runs on.
    method: str
    source: Any  # What a chain is made from; None if the reduction left nothing.
    sweep_seconds: float  # A rough figure that is the same on every machine.
    allowance: float = np.inf  # The time that preparing was given, if that cut it short.

    def chain(self, seed: int) -> Any:
        return (vector.FieldChain if isinstance(self.source, Layout) else vector.TableChain)(self.source, seed)

    @property
    def exact(self) -> bool:
        """Whether a chain at rest is a local minimum of the true weights."""
        return isinstance(self.source, Layout) and self.source.exact


def prepare(form: Form, allowance: float) -> Plan:
    """The form's plan, which is made once. `allowance` is the seconds that optional work may take."""
    if form.plan is None or form.plan.allowance < allowance / 2:
        form.plan = _make_plan(form, allowance)
    return form.plan


def _make_plan(whole: Form, allowance: float) -> Plan:
    form, pairs = whole, whole.pairs
    if pairs.dense and np.count_nonzero(pairs.weights[::7]) * 7 < SPARSE_SHARE * len(pairs.weights):
        form = Form(pairs.sparse(), form.unary, form.counts)
    kind = form.view.kind
    if kind == "general":
        return _table_plan(whole, form)
    reduction = reduce(spin_form(form), allowance) if kind == "two states" else Reduction(_potts_form(form))
    core = reduction.core
    if not core.n:
        return Plan(whole, reduction, "elimination", None, 1e-9)
    layout = Layout(core.view)
    method = f"{'two-state' if core.k == 2 else 'Potts'} annealing ({'dense' if layout.dense else 'sparse'})"
    pushes = core.n**2 * layout.bits / 300 if layout.dense else len(core.pairs.weights)
    seconds = (4e-10 * core.n + 5e-11 * pushes) * (1 if core.k == 2 else 1 + core.k / 3) + 5e-8
    return Plan(whole, reduction, method, layout, seconds, np.inf if reduction.complete else allowance)


def _potts_form(form: Form) -> Form:
    """The same energy up to a constant, with one table."""
    pool = form.pairs.pool
    if len(pool) == 1:
        return Form(form.pairs, form.unary, form.counts)
    matrix = form.pairs.matrix(pool.cell(0, 0) - pool.cell(0, 1))
    return Form(Pairs.of(matrix, np.eye(form.k)), form.unary, form.counts)


def _table_plan(whole: Form, form: Form) -> Plan:
    pairs, pool = form.pairs, form.pairs.pool
    finite = np.isfinite(pool.values)
    high = np.maximum.reduceat(np.where(finite, pool.values, -np.inf), pool.layout[:, 0])
    low = np.minimum.reduceat(pool.values, pool.layout[:, 0])
    spread = np.where(high > low, high - low, 0)
    heat = pairs.row_sums(spread, absolute=True)
    if not finite.all():
        # A forbidden entry costs more than all else together, so any feasible state beats any other.
        own = form.unary.max(axis=1, initial=-np.inf, where=form.unary < np.inf) - form.unary.min(axis=1)
        heat += own
        heat[heat == 0] = heat.max() or 1
        penalty = np.repeat(np.where(high > -np.inf, high, 0), pool.layout[:, 1] * pool.layout[:, 2]) + 2 * heat.sum()
        pairs = replace(pairs, pool=Pool(np.where(finite, pool.values, penalty), pool.layout))
    core = Form(pairs, form.unary, form.counts)
    seconds = 1e-9 * form.n * (4 + form.k) + 1e-10 * len(pairs.weights) * (4 + form.k) + 1e-7
    heat /= np.sqrt(np.maximum(np.diff(pairs.indptr), 1))  # Terms of mixed sign add like a random walk.
    return Plan(whole, Reduction(core), "table annealing", (core.view, heat), seconds)
