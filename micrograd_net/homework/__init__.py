"""A problem for each student, and marks for their answers."""
