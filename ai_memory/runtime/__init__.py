"""Running the service on one machine: its folders, its database and its processes."""


class StartError(Exception):
    """The service cannot start. The message is one sentence for whoever runs it."""
