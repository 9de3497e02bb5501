"""Telling people and other services that a room has started waiting."""
