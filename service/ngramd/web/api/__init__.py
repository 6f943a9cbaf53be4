"""The JSON API: what each endpoint accepts, does and answers."""
