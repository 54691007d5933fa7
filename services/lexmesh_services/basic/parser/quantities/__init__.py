"""Reading numbers, amounts, dates and times as intervals.

A value is read only if its whole expression is. Anything else is opaque, and equals only its own spelling.
"""
