"""Events: the clauses of a sentence, each with a text that can stand inside a question."""

from disq_core.probing.events.finding import EVENT_LIMIT, PairEvents, find_events

__all__ = ["EVENT_LIMIT", "PairEvents", "find_events"]
