"""The two names that every room has."""

OWNER = "owner"
TEAMMATE = "teammate"
