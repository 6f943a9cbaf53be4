"""From files in the models folder to models mapped in every worker."""
