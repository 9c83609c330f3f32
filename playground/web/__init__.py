"""The Django app around the engine: the API, jobs, stored charts and pages."""
