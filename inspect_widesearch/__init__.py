"""WideSearch and Ko-WideSearch as Inspect AI tasks."""
