"""What the lessons import: checks, figures and explorers."""
