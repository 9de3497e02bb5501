"""The teammate as a partner: dials choose its moves, and a model gives them their content.

Start at `partner.py`. A turn goes through `reading.py`, `policy.py`, `arguing.py` and `wording.py`.
"""
