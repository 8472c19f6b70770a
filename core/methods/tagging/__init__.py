"""CPC and IPC codes for any text."""
