"""Show where a command spends its time, by line of the kernels. It needs a build with MREM_PROFILE=1.

make profile ARGS="maxcut G22.txt --time 5"
"""

import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stacks, spy = Path(folder) / "stacks", str(Path(sys.executable).with_name("py-spy"))
        record = [spy, "record", "--native", "--format", "raw", "--output", stacks]
        subprocess.run([*record, "--", sys.executable, "-I", "-m", "mrem", *arguments], check=False)
        samples = Counter()
        for line in stacks.read_text().splitlines():
            stack, count = line.rsplit(" ", 1)
            frames = stack.split(";")
            samples[next((f for f in reversed(frames) if ".px" in f or ".pyx" in f), frames[-1])] += int(
                count
            )
    for frame, count in samples.most_common(15):
        print(f"{count / samples.total():6.1%}  {frame}")


if __name__ == "__main__":
    main(sys.argv[1:])
