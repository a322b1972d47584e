"""A course in scientific machine learning: its library, its checks and its grader."""
