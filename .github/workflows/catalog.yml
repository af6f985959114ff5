name: Catalog
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: make update-data docs
        env:
          BUDGET_GB: "20"
      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add data docs
          git diff --cached --quiet && exit
          branch="catalog-$(date +%F)"
          git switch --create "$branch"
          git -c user.name="github-actions[bot]" -c user.email="actions@example.com" \
            commit --message "Add new releases to the catalog"
          git push origin "$branch"
          gh pr create --fill
