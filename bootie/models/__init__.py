"""Pretrained models, and the vectors that a project keeps from them."""
