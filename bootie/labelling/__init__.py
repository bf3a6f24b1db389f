"""The loop for topics and senses, where whole items get labels and keywords are the evidence."""
