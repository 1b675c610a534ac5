"""Solvers, tools and the sandbox."""
