"""What every layer uses: times as typed, errors, limits, notes, options and wording."""
