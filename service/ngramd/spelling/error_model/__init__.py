"""How likely a writer who means one word is to type another."""
