"""The open probe: every relation asked of every event, and answered from the other sentence."""
