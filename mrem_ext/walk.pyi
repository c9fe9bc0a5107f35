from typing import Any

from typing_extensions import disjoint_base

ORDERS: tuple[str, ...]
STOPS: tuple[str, ...]

@disjoint_base
class Walk:
    def __init__(self, n: int, order: tuple[Any, ...], cancelled: object) -> None: ...
