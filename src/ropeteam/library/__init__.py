"""The blocking library. Each call that changes a room also lets the teammate work until it needs a person."""
