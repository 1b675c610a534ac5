"""What the agent's loop tells the model, both in an eval and in a training episode."""

SEE_ABOVE = "see above"
SUBMIT_DESCRIPTION = "End the task. `answer` is your whole final answer, in the format that was asked for."
GO_ON = (
    "If you have more to look up, go on. If you are done, call submit() with the final answer, "
    f'or with "{SEE_ABOVE}" if you have already written all of it.'
)
LAST_CALL = (
    "You can use no more tools. Write your final answer now, in full, from what you have found so far, "
    "in the language and format that were asked for."
)


def most_plain_replies(drafted: bool) -> int:
    """Return how many replies in a row without a tool call end the agent.

    Plain text may be only a draft, so the agent is urged on: once after a table, and otherwise twice.
    """
    return 2 if drafted else 3
