"""The client's side of the answers service: its files, its figures and the index of documents."""
