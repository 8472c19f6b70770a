"""Fine-tuned BERT."""
