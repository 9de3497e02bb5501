"""Simulated services and their scored tasks.

Start at `world.py`, then read a small world, `alarms.py`. `tasks.py` loads tasks, and `scores.py` marks runs.
"""
