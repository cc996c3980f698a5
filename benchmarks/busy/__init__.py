"""How busy a whole command keeps a stand-in GPU and a server."""
