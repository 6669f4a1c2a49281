"""Holds the targets to the real tools. See docs/trials.md."""
