"""The progress bar of `solve`."""

from typing import Any


class Progress:
    """A bar on stderr. Unless it is shown, tqdm is not even imported."""

    def __init__(self, shown: bool) -> None:
        self.bar: Any = None
        if shown:
            from tqdm import tqdm

            self.bar = tqdm(total=100, leave=False, bar_format="{percentage:3.0f}%|{bar}| {elapsed}{postfix}")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.bar is not None:
            self.bar.close()

    def show(self, spent: float, objective: float) -> None:
        self.bar.set_postfix_str(f"best {objective:.10g}", refresh=False)
        self.bar.update(min(100 * spent, 99.9) - self.bar.n)
