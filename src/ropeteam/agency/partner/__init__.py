"""The teammate as a partner: dials choose its moves, and a model gives them their content."""
