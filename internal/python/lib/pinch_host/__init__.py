"""The program in which pinch runs a tree's Python.

It is compiled anew for each run, and a run waits for it, so it imports as little as it can: no typing, inspect or logging.
"""
