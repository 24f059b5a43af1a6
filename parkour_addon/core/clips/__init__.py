"""Works out what a user's clip does, and readies it for the move that it will play."""
