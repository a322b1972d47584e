"""The one error that a command shows without a traceback."""


class CourseError(Exception):
    """Something that the user can mend. The message says what is wrong and what to do."""
