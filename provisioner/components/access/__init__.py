"""The ways in which users reach an environment without activating it."""
