"""The search for short tours."""
