"""Terms: phrases that belong to a label, found through the patterns around them."""
