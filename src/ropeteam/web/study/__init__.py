"""A study's pages: what participants go through, and the researcher's dashboard."""
