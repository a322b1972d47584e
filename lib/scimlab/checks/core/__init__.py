"""How an answer is probed in the student's kernel and judged anywhere."""
