"""Any network's form, as a task for the driver."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from mrem.checks import Codes
from mrem.network import Network
from mrem.network.form import Form
from mrem.network.names import Names, encode
from mrem.search.annealer import Annealer
from mrem.search.plan import Plan, prepare
from mrem.search.protocols import Searcher

PREPARING_SHARE = 0.2  # Of a time limit, for preparation that the search could do without.


@dataclass(frozen=True, eq=False)
class NetworkTask:
    """Minimise a form's energy. With `maximize`, the objective is minus that energy."""

    form: Form
    neurons: Names
    states: Names
    noun: str = "neuron"
    maximize: bool = False

    @classmethod
    def of(cls, network: Network) -> "NetworkTask":
        return cls(network._form, network._neurons, network._states)

    def searcher(self, seed: int, time_limit: float) -> Searcher:
        plan = prepare(self.form, PREPARING_SHARE * time_limit)
        return Annealer(plan, seed) if isinstance(plan, Plan) else plan

    def encode(self, start: Any) -> Codes:
        codes = encode("start", start, self.neurons, self.states, self.noun)
        self.form.check_permitted("start", codes, self.neurons, self.states)
        return codes

    def decode(self, codes: Codes) -> NDArray[Any]:
        return self.states.decode(codes)

    def objective(self, codes: Codes) -> float:
        energy = self.form.energy(codes)
        return 0.0 - energy if self.maximize else energy
