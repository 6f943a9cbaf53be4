"""The model file: vocabulary, trie and statistics."""
