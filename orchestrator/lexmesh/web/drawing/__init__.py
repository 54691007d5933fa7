"""Geometry for the pictures, as pure functions. The templates turn it into SVG."""
