"""Procrastinate's jobs on PostgreSQL: one for each room that the teammate has work in."""
