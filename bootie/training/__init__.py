"""Turning what a project knows into a trained tagger."""
