"""The Inspect side of grading."""
