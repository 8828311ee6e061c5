"""Starts from the master and puts a student's answers and own cells into it.

Nothing else in a submission is trusted: not its tests, tags, metadata or outputs.
"""
