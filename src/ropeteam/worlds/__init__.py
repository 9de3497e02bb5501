"""Simulated services and their scored tasks."""
