"""The lessons' figures, a module for each subject, all in one style."""
