"""Topics and senses: whole items get labels, and keywords are the evidence."""
