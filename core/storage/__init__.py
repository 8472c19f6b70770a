"""The project file, its history, runs, models and migrations."""
