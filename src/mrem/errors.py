"""The exceptions that mrem adds."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mrem.search.result import Result


class Infeasible(ValueError):
    """No state meets the hard constraints, or none was found. The message says which."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `solve`. `result` is the best so far, or None if nothing feasible was found."""

    def __init__(self, result: "Result | None" = None) -> None:
        super().__init__()
        self.result = result
