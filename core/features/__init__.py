"""From patents to numbers: encoders, terms, the feature space and the embedding cache."""

import os

# ONNX Runtime and the Hugging Face client report usage by default, and read these when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
