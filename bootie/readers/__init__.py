"""Reading corpora and gold, in the formats that people keep them in."""
