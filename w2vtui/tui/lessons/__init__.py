"""The lessons of Learn. Each is a subclass of `Lesson`, and has a place in `course.py`."""
