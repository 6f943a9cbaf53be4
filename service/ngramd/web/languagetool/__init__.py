"""LanguageTool's HTTP protocol, which many editors speak, as a layer over `correct`."""
