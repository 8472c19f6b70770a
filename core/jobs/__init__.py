"""Background work: in a queue of worker processes, on the dashboard's threads, or on a Dask cluster."""
