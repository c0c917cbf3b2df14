"""Runs a parser in a child process, within limits on memory and processor time.

    parent ◀── requests, results ──▶ child ── each step's allowance ──▶ guard
       ▲                                                                  │
       └──────────────────── why the child has ended ◀────────────────────┘

The guard kills a child that passes its allowance or outlives its parent. It is a process, since C code can keep every
thread of the child from running, and it measures, since only Linux enforces a limit on a process's memory.

multiprocessing would either fork, which is unsafe once there are threads, or run the user's script again in each
process. These are fresh interpreters that import only the function.
"""
