"""What a user can ask for, and the errors that answer a request that cannot be met."""
