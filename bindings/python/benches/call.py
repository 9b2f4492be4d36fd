"""Prints the median time of a call in microseconds: `call.py HOME COMMAND...`."""

import statistics
import sys
import time

import darf

ROUNDS = 500

home, *commands = sys.argv[1:]
session = darf.Engine(f"{home}/managed-settings.json", home=home).start(f"{home}/app", mode="auto")
times = []
for command in commands * ROUNDS:
    began = time.perf_counter()
    decision = session.bash(command)
    times.append(time.perf_counter() - began)
    assert decision.step != "error", decision
print(round(statistics.median(times) * 1e6))
