"""The database: room logs, and what outlives a room."""
