- id: derivcheck
  name: derivcheck
  description: Fails when a step of a derivation is refuted.
  entry: derivcheck check --force-exclude
  language: rust
  files: \.(deriv|md|markdown|mdx|qmd|[Rr]md|tex|ipynb)$
  require_serial: true
- id: derivcheck-test
  name: derivcheck test
  description: Fails when a file's verdicts differ from its snapshot.
  entry: derivcheck test --force-exclude
  language: rust
  files: \.(deriv|md|markdown|mdx|qmd|[Rr]md|tex|ipynb)$
  require_serial: true
