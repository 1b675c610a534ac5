"""Reads what an agent said, called and was shown in a trial, and how the trial ended."""

from inspect_widesearch.transcript.reader import id_of_latest_call, read_transcript, running_transcript
from inspect_widesearch.transcript.record import Call, Hidden, Page, Request, Result, Transcript

__all__ = [
    "Call",
    "Hidden",
    "Page",
    "Request",
    "Result",
    "Transcript",
    "id_of_latest_call",
    "read_transcript",
    "running_transcript",
]
