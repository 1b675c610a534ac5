"""Reads what an agent said, called and was shown in a trial, and how the trial ended."""
