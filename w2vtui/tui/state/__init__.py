"""What the app has open and under way. Pages poll it."""
