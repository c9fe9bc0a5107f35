from typing_extensions import disjoint_base

from mrem_ext.net import View

@disjoint_base
class Fields:
    def __init__(self, view: View) -> None: ...
