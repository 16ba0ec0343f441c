"""How the shipped encoder and the statistics of general speech are made."""
