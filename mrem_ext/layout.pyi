from typing_extensions import disjoint_base

from mrem_ext.net import View

@disjoint_base
class Layout:
    def __init__(self, view: View) -> None: ...
    @property
    def dense(self) -> bool: ...
    @property
    def bits(self) -> int: ...
