"""What all neural networks share: how shipped ones are opened, and where PyTorch ones run."""
