"""Who belongs to a mesh: keys, certificates and the signed member list."""
