"""Executes rebuilt notebooks.

`runner`, `workers` and `master_code` live in the grader's process. `run.child` is the other side,
where students' code runs; it imports nothing that knows the course.
"""
