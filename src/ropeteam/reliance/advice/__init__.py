"""Giving advice on a question, with a confidence. Start at `asking.py`, then `interventions.py`.

`choosing.py` and `solving.py` get the answer and its raw confidence, and `calibration_fit.py` calibrates it.
"""
