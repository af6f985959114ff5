- id: torchready
  name: torchready
  description: Says whether a project's PyTorch will run on its targets
  entry: torchready check
  language: python
  require_serial: true
  files: &project-files |
    (?x)(^|/)(
      pyproject\.toml | (uv|poetry|pdm|pixi)\.lock | [^/]+\.py\.lock | pylock(\.[^/.]+)?\.toml
      | [^/]*conda-lock\.ya?ml | [^/]*environment[^/]*\.ya?ml | conda\.ya?ml
      | [^/]*requirements[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in) | Pipfile(\.lock)?
    )$
  # A workflow or a chart may be named after an environment too.
  exclude: &not-projects (^|/)(\.github|templates)/

- id: torchready-installed
  name: torchready
  description: The same, with the torchready that is on PATH
  entry: torchready check
  language: system
  require_serial: true
  files: *project-files
  exclude: *not-projects
