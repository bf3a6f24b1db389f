"""The review page. It changes a project only through `Project`, and has no SQL of its own."""
