"""From data and options to an answer: what the notebook call and the commands share."""
