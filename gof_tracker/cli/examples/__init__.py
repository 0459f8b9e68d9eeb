"""The simulated examples of `gof demo`. Each has an INTRODUCTION, its `files`, and a STORY of commands."""
