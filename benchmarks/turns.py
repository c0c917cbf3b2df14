"""python -P turns.py CORPUS CHOICES: a run that trains a few blocks whenever it is asked to.

It reads a number of threads from each line of input, and answers with the seconds that the whole run would take at
this turn's pace: by the clock, and of CPU time. It uses only what 2b8a6df has too, so it can time any commit since.
"""

import json
import sys
import time
from dataclasses import replace

from w2vtui.pipeline.plan import Plan
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.weights import fresh_weights

TICKETS = 300  # for each thread


def main(corpus: str, choices: str) -> None:
    training = Plan([corpus], json.loads(choices)).training_input()
    weights, schedule = fresh_weights(training.shape), training.schedule
    engines = {
        n: CpuEngine(replace(training, settings=replace(training.settings, threads=n)), weights, schedule.start())
        for n in (1, 2)
    }
    engines[1].compile()
    for threads in map(int, sys.stdin):
        engine = engines[threads]
        before = engine.progress()
        clock, cpu = time.perf_counter(), time.process_time()
        engine.start(min(before.next_ticket + TICKETS * threads, schedule.tickets))
        engine.wait(None)
        clock, cpu = time.perf_counter() - clock, time.process_time() - cpu
        share = (engine.progress().tokens_done - before.tokens_done) / (schedule.tokens * schedule.epochs)
        print(clock / share, cpu / share, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
