"""What a variant changes, for `rulespec diff` and the rulebook's page of differences."""
