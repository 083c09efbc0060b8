"""The dashboard and the command line, both built on `core`."""
