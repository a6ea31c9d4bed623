# A GitHub Actions workflow that reviews each pull request. Copy it to .github/workflows/, and set the repository
# variable VERA_SOURCE to what pip should install: the git URL of Vera's repository, or a wheel's.
name: Impact

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # both sides of the range, and the history that ranks tests
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.VERA_SOURCE }}
      - name: Find breaks
        run: vera impact --since "$BASE...$HEAD" --check --format markdown > "$RUNNER_TEMP/impact.md"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          HEAD: ${{ github.event.pull_request.head.sha }}
          VERA_MODEL: none
      - name: Show them in the run's summary
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/impact.md" >> "$GITHUB_STEP_SUMMARY"
      - name: Comment
        # A fork's token cannot write.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/impact.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
