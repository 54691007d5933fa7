"""Finding the servers of a mesh by mDNS and gossip, and tracking what each offers."""
