"""The commands. Each parses its arguments, calls the core and prints."""
