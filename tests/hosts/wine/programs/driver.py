"""A stand-in for NVIDIA's driver package."""

import json
import sys

from stand_in import HOME, NVIDIA_PRODUCT, SETTINGS, begin, register, unpack

plan = begin("driver", "-s", "-n")
state = json.loads((HOME / "nvidia-smi.json").read_text())
state["driver_version"] = [SETTINGS["version"]] * len(state["index"])
if plan == "want a reboot":
    (HOME / "nvidia-smi.json.after-reboot").write_text(json.dumps(state))
    state["fault"] = "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
(HOME / "nvidia-smi.json").write_text(json.dumps(state))
unpack("files", "C:/windows/system32")
register(NVIDIA_PRODUCT + "Display.Driver", "DisplayVersion", SETTINGS["version"])
if "HDAudio.Driver" not in sys.argv:
    register(NVIDIA_PRODUCT + "HDAudio.Driver", "DisplayVersion", "")
sys.exit({"want a reboot": 1, "work and fail": 0x80070005 - 2**32}.get(plan, 0))
