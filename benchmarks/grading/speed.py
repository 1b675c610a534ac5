"""CPU time to grade the 600 real answers, beside EvalScope's WideSearch scorer. The judge is left out.

Each scorer gets a new process, so every cache starts empty. The clock starts once the scorer's package
is imported and the files are read. Exits with 1 if a rule set takes over a thirtieth of EvalScope's time.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path

from inputs import ROOT, parser

TARGET = 30
ENVIRONMENT = ROOT / ".venv-evalscope"
# EvalScope's scorer counts on pandas 2 to write a missing cell as text.
REQUIREMENTS = ["evalscope==1.14.1", "dateparser>=1.5.1", "pandas<3"]


def evalscope_python():
    python = ENVIRONMENT / "bin/python"
    if not python.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "-qq", *REQUIREMENTS], check=True)
    return python


def measure(python, script, *arguments):
    command = [python, Path(__file__).with_name(script), *arguments]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return json.loads(output.splitlines()[-1])


def median_run(shared, rules):
    """The middle one of five: a run this short is at the mercy of whatever else the machine is doing."""
    runs = [measure(sys.executable, "time_rules.py", shared, f"--rules={rules}") for _ in range(5)]
    return sorted(runs, key=lambda run: run["seconds"])[2]


def main(shared):
    theirs = measure(evalscope_python(), "time_evalscope.py", shared)
    ours = [median_run(shared, rules) for rules in ("official", "corrected")]
    print(f"{'scorer':20}{'CPU s':>8}{'times faster':>14}{'mean item F1':>14}")
    for result in (theirs, *ours):
        ratio = theirs["seconds"] / result["seconds"]
        print(f"{result['name']:20}{result['seconds']:8.1f}{ratio:14.1f}{result['item_f1']:14.4f}")
    return all(result["seconds"] * TARGET <= theirs["seconds"] for result in ours)


if __name__ == "__main__":
    sys.exit(not main(parser(__doc__).parse_args().shared))
