"""Readers for the files in which Python projects list their dependencies."""
