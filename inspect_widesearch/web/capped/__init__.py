"""Runs the reading of outside documents in child processes, each under a cap on memory and CPU time.

A file of a few kilobytes can ask a parser for gigabytes or for hours, and a native parser aborts its whole
process when memory runs out. Only another process can be capped, and stopped in the middle of a call.

`pool` keeps the processes and gives each call one, `process` is the parent's end of one process, and `child`
is what runs in it. `cancelling` stops a process when the async call that waits for it is cancelled.

The pools of `multiprocessing` and anyio do not fit. They run the user's script again in each child, pass on
the keys in the environment, and cannot import the modules that the sandbox has only as source.
"""
