"""An offline site, its tasks, and rule-based stand-ins for the model and the judge."""
