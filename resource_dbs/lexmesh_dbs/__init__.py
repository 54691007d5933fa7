"""Linguistic resources: downloading, building, importing and storing them."""
