"""A collection in a browser, and as a JSON API: routes, templates and static files. No SQL."""
