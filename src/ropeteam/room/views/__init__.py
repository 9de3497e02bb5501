"""What people see of a room, with secrets masked."""
