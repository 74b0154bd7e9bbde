"""Key drivers: each question's share of what the questions explain together."""
