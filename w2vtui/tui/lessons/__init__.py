"""The lessons of Learn. Each is one module with a `Lesson`, and has a place in `course.py`."""
