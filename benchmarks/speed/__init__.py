"""Times the product, through HTTP, Redis, Celery and the sandbox, beside the same work done by hand."""
