"""What a server tells its operator: log lines and metrics. Neither holds a secret or a person's words."""
