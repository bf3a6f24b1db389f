"""The review page. It calls `Project`, and holds no logic or SQL of its own."""
