"""One module per command, each with `configure(parser)` and `run(arguments)`.

Heavy imports stay inside `run`, so that `--help` answers at once.
"""
