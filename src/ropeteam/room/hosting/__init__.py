"""Keeping rooms going in a long-lived server."""
