# A decoy comment.
name: decoy
"on": [push]

# What runs.
jobs:
  build:
    steps:
      - run: |
          decoy: true
defaults: &shared
  decoy: 1
---
{ kind: decoy, spec: { decoy: 2 } }
---
- name: First play
  hosts: decoy
