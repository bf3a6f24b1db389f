"""A folder for each thing that bootie can learn. `base.py` says what they have in common."""
