from typing import Any, final

from mrem_ext.dynamics import Runner
from mrem_ext.net import View
from mrem_ext.scramble import Scrambler

@final
class Exchanger(Runner):
    def __init__(
        self,
        view: View,
        scores: View,
        scrambler: Scrambler,
        finite: bool,
        order: tuple[Any, ...],
        adjacent: bool,
        tracing: bool,
        cancelled: object = None,
    ) -> None: ...
