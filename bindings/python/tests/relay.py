"""Answers lines of `[home, event]`, for the comparison with `darf decide`."""

import json
import os
import sys

import darf

for line in sys.stdin.buffer:
    home, event = json.loads(line)
    os.environ["HOME"] = home
    engine = darf.Engine(managed_settings=f"{home}/managed-settings.json")
    print(json.dumps(engine.handle(event)), flush=True)
