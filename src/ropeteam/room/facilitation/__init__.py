"""Taking a group from its goal to a decision."""
