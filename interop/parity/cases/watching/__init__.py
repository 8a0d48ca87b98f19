"""Watches: where they start, which writes they report, and how events are written.

A case that shows that something sends no event ends with a write to an object called "end".
"""
