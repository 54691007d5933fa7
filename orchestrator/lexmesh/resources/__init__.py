"""Making resources with the help of the services."""
