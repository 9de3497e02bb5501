"""A room whose calls come from another agent, which the teammate judges and sends."""
