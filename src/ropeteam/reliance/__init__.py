"""Advice, how sure it is, how it is shown, and how people rely on it."""
