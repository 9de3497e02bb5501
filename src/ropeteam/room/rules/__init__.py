"""What people's commands do: each rule takes the state and gives the events to append."""
