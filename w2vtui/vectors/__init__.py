"""Read-only questions about finished or copied vectors."""
