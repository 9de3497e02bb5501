"""Member profiles, facilitation, delegation and ballots."""
