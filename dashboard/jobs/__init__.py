"""Long work: generators stepped in one lasting worker process, and followed by the page."""
