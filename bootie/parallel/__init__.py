"""Running batches of work on every core, or on a Dask cluster."""
