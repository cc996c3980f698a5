"""Events: the clauses of a sentence, each with a text that can stand inside a question."""

from disq_core.events.finding import EVENT_LIMIT, PairEvents, find_events

__all__ = ["EVENT_LIMIT", "PairEvents", "find_events"]
