"""Watching, stopping and resuming background work."""

from ..jobs.queue import cancel, get, list_jobs, remove, resume
from ..jobs.threads import Training, collect, start_training, trainings_of

__all__ = ["Training", "cancel", "collect", "get", "list_jobs", "remove", "resume", "start_training", "trainings_of"]
