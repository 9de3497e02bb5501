"""Sharing work out by ability: who can do what, and who does which task when."""
