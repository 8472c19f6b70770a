"""What LOTClass, MixText and fine-tuned BERT share. All but `settings` and `costs` import torch."""
