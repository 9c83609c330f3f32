"""Values written as a tree: YAML or JSON, in a file or inside another syntax."""
