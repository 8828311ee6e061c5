"""Turns a platform's download and roster into `submitted/` and the gradebook's students."""
