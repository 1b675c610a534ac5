"""Gives the prompts of the agent and of the judge, either from the reference code or our own."""

from inspect_widesearch.catalog.prompts.builtin import BUILTIN, PromptSet
from inspect_widesearch.catalog.prompts.official import load_prompts

__all__ = ["BUILTIN", "PromptSet", "load_prompts"]
