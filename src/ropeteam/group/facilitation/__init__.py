"""Facilitating a discussion: reading messages, keeping the board, and knowing when to speak.

Start at `facilitator.py`. `policy.py` says when it speaks.
"""
