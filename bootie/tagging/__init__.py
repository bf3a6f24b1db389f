"""From a lexicon or a trained model to spans in new text."""
