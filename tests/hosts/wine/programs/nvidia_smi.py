"""A stand-in for nvidia-smi.exe. It answers from a file that has a list of values for each field."""

import json
import sys
from pathlib import Path

state = json.loads(Path("C:/stand-ins/nvidia-smi.json").read_text())
if "fault" in state:
    print(state["fault"], file=sys.stderr)
    sys.exit(9)
if sys.argv[1:] == ["-q", "-x"]:
    # Explorer draws on every GPU, and is no job.
    for uuid in state["uuid"]:
        listed = [("C+G", r"C:\Windows\explorer.exe"), *state.get("others", ())]
        listed += [("C", r"C:\tools\train.exe")] if uuid in state["jobs"] else []
        form = "<process_info>\n<pid>4</pid>\n<type>{}</type>\n<process_name>{}</process_name>\n</process_info>"
        processes = "".join(form.format(*each) for each in listed)
        print(f'<gpu id="0">\n<uuid>{uuid}</uuid>\n<processes>{processes}</processes>\n</gpu>')
    sys.exit(0)
fields = sys.argv[1].partition("=")[2].split(",")
for field in fields:
    if field not in state:
        print(f'Field "{field}" is not a valid field to query.')
        sys.exit(2)
for number in range(len(state["index"])):
    print(", ".join(str(state[field][number]) for field in fields))
