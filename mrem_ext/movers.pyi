from typing_extensions import disjoint_base

@disjoint_base
class Movers:
    def __init__(self, n: int, k: int) -> None: ...
