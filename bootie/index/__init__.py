"""Taking text into a project, and finding the lexicon's mentions in it."""
