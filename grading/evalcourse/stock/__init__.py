"""What `nbgrader_config.py` plugs into nbgrader's own commands and Formgrader's buttons."""
