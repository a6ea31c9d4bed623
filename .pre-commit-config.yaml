repos:
  - repo: local
    hooks:
      - id: check
        name: ruff, mypy and import-linter
        entry: make check
        language: system
        types: [python]
        pass_filenames: false
