"""Models, recognisers, audio files and the microphone."""
