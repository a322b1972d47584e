"""Running a class: laying out notebooks, releasing, grading and reporting."""
