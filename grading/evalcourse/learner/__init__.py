"""The self-learner's side: a folder to work in, progress, worked solutions."""
