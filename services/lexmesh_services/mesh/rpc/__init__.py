"""gRPC between two members: channels, authentication, status codes and reflection."""
