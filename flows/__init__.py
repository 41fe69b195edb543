"""The pipeline: Prefect flows at the top, plain steps below, a subfolder per stage."""
