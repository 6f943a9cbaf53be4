"""The smoothing methods: their formulas, parameters and estimates."""
