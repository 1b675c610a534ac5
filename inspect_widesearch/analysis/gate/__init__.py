"""The parts of `widesearch compare` that choose two runs and decide whether the new one passes."""
