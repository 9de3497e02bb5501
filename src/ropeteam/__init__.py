"""Ropeteam: an AI teammate that people can check."""
