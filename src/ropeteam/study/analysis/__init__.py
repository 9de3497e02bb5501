"""From a study's data, or anyone's table, to figures and a report.

Data goes through `sources.py`, `dataset.py`, `analyse.py` and `report.py`, in that order.
"""
