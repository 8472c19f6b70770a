"""All of Patent Grove's logic. Nothing here imports Streamlit."""

__version__ = "0.2.0"
